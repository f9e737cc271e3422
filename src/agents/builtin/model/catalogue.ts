import type { LanguageModelV3Usage } from '@ai-sdk/provider';
import { calcPrice, findProvider, type Usage as Counts } from '@pydantic/genai-prices';
import type { Usage } from '../../types.js';
import type { ModelChoice } from './choice.js';

// Small, because some local servers drop what does not fit and report no error.
const UNKNOWN_WINDOW = { local: 32_000, hosted: 128_000 };

/** A server that the catalogue does not know has no known price, whatever its models are called. */
function lookUp({ provider, model, baseUrl }: ModelChoice, counts: Counts): ReturnType<typeof calcPrice> {
  const seller = findProvider(
    provider === 'openai-compatible' ? { providerApiUrl: baseUrl } : { providerId: provider },
  );
  return seller ? calcPrice(counts, model, { providerId: seller.id }) : null;
}

export const hasPrice = (choice: ModelChoice): boolean => lookUp(choice, {}) !== null;

export const findContextWindow = (choice: ModelChoice): number =>
  choice.contextWindow ??
  lookUp(choice, {})?.model.context_window ??
  UNKNOWN_WINDOW[choice.provider === 'openai-compatible' ? 'local' : 'hosted'];

export function priceUsage(
  choice: ModelChoice,
  { inputTokens: input, outputTokens: output }: LanguageModelV3Usage,
): Usage {
  if (!input.total) return {};
  const [cacheRead, cacheWrite] = [input.cacheRead ?? 0, input.cacheWrite ?? 0];
  const price = lookUp(choice, {
    input_tokens: Math.max(input.total, cacheRead + cacheWrite),
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    output_tokens: output.total ?? 0,
  });
  return { tokens: input.total + (output.total ?? 0), costUsd: price?.total_price };
}
