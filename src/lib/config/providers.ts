// Apart from the schema, so that the process supervisor need not load zod.
export const PROVIDERS = ['anthropic', 'openai', 'deepseek', 'gemini', 'openai-compatible'] as const;
