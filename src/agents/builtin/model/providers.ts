import type { LanguageModelV3, SharedV3ProviderOptions } from '@ai-sdk/provider';
import { createFetch } from '../../../lib/fetch.js';
import type { ModelChoice } from './choice.js';

export interface Connection {
  model: LanguageModelV3;
  /** Sent with every request. */
  options?: SharedV3ProviderOptions;
  /** Sent instead once the conversation holds reasoning. Only a model that reasons is sure to know these options. */
  optionsWithReasoning?: SharedV3ProviderOptions;
  /** Marks where a prefix that is worth caching ends. The other providers cache unasked. */
  cachePoint?: SharedV3ProviderOptions;
}

/** Loads only the provider in use. */
export async function connect(choice: ModelChoice, cacheKey: string, idleTimeoutMs: number): Promise<Connection> {
  const { provider, model, apiKey, baseUrl: baseURL } = choice;
  // By default a request is given up after five silent minutes, which a local model can need for a long prompt.
  const server = { apiKey, baseURL, fetch: createFetch({ headersTimeout: idleTimeoutMs, bodyTimeout: idleTimeoutMs }) };
  switch (provider) {
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      const cachePoint = { anthropic: { cacheControl: { type: 'ephemeral' } } };
      // Reasoning is signed together with all that came before it. A summary, another lane's path or another set of
      // tools changes that, and by default the request is then refused.
      const thinking = { blockBinding: { prefixMismatchBehavior: 'drop_block' } };
      return { model: createAnthropic(server)(model), cachePoint, optionsWithReasoning: { anthropic: { thinking } } };
    }
    case 'openai': {
      const { createOpenAI } = await import('@ai-sdk/openai');
      // Nothing is stored at OpenAI, so a session can be resumed however long after.
      const options = { openai: { store: false, promptCacheKey: cacheKey } };
      return { model: createOpenAI(server).responses(model), options };
    }
    case 'deepseek': {
      const { createDeepSeek } = await import('@ai-sdk/deepseek');
      return { model: createDeepSeek(server)(model) };
    }
    case 'gemini': {
      const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
      return { model: createGoogleGenerativeAI(server)(model) };
    }
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return {
        model: createOpenAICompatible({ ...server, name: 'server', baseURL: baseURL ?? '', includeUsage: true })(model),
      };
    }
  }
}
