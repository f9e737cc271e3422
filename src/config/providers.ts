// Apart from the schema, so that the process keeper need not load zod.
export const PROVIDERS = ['anthropic', 'openai', 'deepseek', 'gemini', 'openai-compatible'] as const;
