import type { LanguageModelV3, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { ModelChoice } from './choice.js';

export interface Connection {
  model: LanguageModelV3;
  /** Sent with every request. */
  options?: SharedV3ProviderOptions;
  /** Marks where a prefix that is worth caching ends. The other providers cache unasked. */
  cachePoint?: SharedV3ProviderOptions;
}

/** Loads only the provider in use. */
export async function connect(choice: ModelChoice, cacheKey: string): Promise<Connection> {
  const { provider, model, apiKey, baseUrl: baseURL } = choice;
  switch (provider) {
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      const cachePoint = { anthropic: { cacheControl: { type: 'ephemeral' } } };
      return { model: createAnthropic({ apiKey, baseURL })(model), cachePoint };
    }
    case 'openai': {
      const { createOpenAI } = await import('@ai-sdk/openai');
      // Nothing is stored at OpenAI, so a session can be resumed however long after.
      const options = { openai: { store: false, promptCacheKey: cacheKey } };
      return { model: createOpenAI({ apiKey, baseURL }).responses(model), options };
    }
    case 'deepseek': {
      const { createDeepSeek } = await import('@ai-sdk/deepseek');
      return { model: createDeepSeek({ apiKey, baseURL })(model) };
    }
    case 'gemini': {
      const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
      return { model: createGoogleGenerativeAI({ apiKey, baseURL })(model) };
    }
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return {
        model: createOpenAICompatible({ name: 'server', apiKey, baseURL: baseURL ?? '', includeUsage: true })(model),
      };
    }
  }
}
