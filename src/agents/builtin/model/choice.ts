import { PROVIDERS } from '../../../lib/config/providers.js';
import type { Settings } from '../../../lib/config/schema.js';
import { UsageError } from '../../../lib/errors.js';

export type Provider = (typeof PROVIDERS)[number];
type Env = Record<string, string | undefined>;

/** The first that is set wins. An OpenAI key is never sent to some other maker's server. */
export const KEY_VARIABLES: Record<Provider, [string, ...string[]]> = {
  anthropic: ['ANTHROPIC_API_KEY'],
  openai: ['OPENAI_API_KEY'],
  deepseek: ['DEEPSEEK_API_KEY'],
  gemini: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
  'openai-compatible': ['OPENAI_COMPATIBLE_API_KEY'],
};

const DEFAULT_MODELS: Partial<Record<Provider, string>> = {
  anthropic: 'claude-sonnet-5-5',
  openai: 'gpt-6-sol',
  deepseek: 'deepseek-v4-pro',
  gemini: 'gemini-3.8-flash',
};

export interface ModelChoice {
  provider: Provider;
  model: string;
  baseUrl?: string;
  apiKey?: string;
  contextWindow?: number;
}

const keyOf = (provider: Provider, env: Env): string | undefined =>
  KEY_VARIABLES[provider].map((name) => env[name]?.trim()).find(Boolean);

/** With no provider named, the first that has a key or a server of its own. */
export function chooseModel(
  { defaults, providers }: Pick<Settings, 'defaults' | 'providers'>,
  named: string | undefined,
  env: Env,
): ModelChoice {
  const provider = defaults.provider ?? PROVIDERS.find((name) => keyOf(name, env) ?? providers[name]?.base_url);
  if (!provider) {
    const variables = PROVIDERS.filter((name) => DEFAULT_MODELS[name]).map((name) => KEY_VARIABLES[name][0]);
    throw new UsageError(
      `The built-in agent has no model. Set one of ${variables.join(', ')}, or give --base-url and --model for a local server.`,
    );
  }

  const { base_url: baseUrl, context_window: contextWindow, model: configured } = providers[provider] ?? {};
  const model = named ?? configured ?? DEFAULT_MODELS[provider];
  const apiKey = keyOf(provider, env);
  if (provider === 'openai-compatible' && !baseUrl)
    throw new UsageError('openai-compatible needs its server. Give --base-url, such as http://localhost:11434/v1.');
  if (baseUrl && !/^https?:\/\//i.test(baseUrl))
    throw new UsageError(`The base URL ${baseUrl} must begin with http:// or https://.`);
  if (!model) throw new UsageError(`${provider} has no default model. Give --model.`);
  if (!apiKey && provider !== 'openai-compatible')
    throw new UsageError(`There is no key for ${provider}. Set ${KEY_VARIABLES[provider][0]}.`);
  return { provider, model, baseUrl, apiKey, contextWindow };
}
