import { APICallError } from '@ai-sdk/provider';
import { hasCode } from '../../../lib/errors.js';
import { classifyError } from '../../output/classify-error.js';
import type { AgentError } from '../../types.js';
import { KEY_VARIABLES, type ModelChoice } from './choice.js';

/** Sorts what a provider threw, as a response or in mid-stream, by what can be done about it. */
export function classifyModelError(error: unknown, { provider, model }: ModelChoice): AgentError {
  const response = APICallError.isInstance(error) ? error : undefined;
  const { message: said = String(error), statusCode = 0 } = Object(error) as Partial<APICallError>;
  const status = statusCode >= 400 ? statusCode : undefined;
  const evidence = response?.responseBody ?? (error instanceof Error ? '' : JSON.stringify(error));
  const resetsAt = retryTime(response?.responseHeaders ?? {}, evidence);
  const message = `${provider}${status ? ` answered ${status}` : ''}: ${said.replace(/\.?$/, '.')}`;
  const trouble = classifyError({ message, status, evidence, resetsAt }, `Check ${KEY_VARIABLES[provider][0]}.`);

  if (isTimeout(error))
    return { kind: 'transient', message: `${provider} timed out. Raise \`idle_timeout\` to give it longer.` };
  if (status === 404)
    return { kind: 'fatal', message: `${trouble.message} Check the model's name (${model}) and the base URL.` };
  // With no status, the request was never refused: the connection or the stream broke.
  const mayPass = trouble.kind === 'transient' || (trouble.kind === 'error' && !status);
  if (!mayPass) return trouble;
  return resetsAt ? { ...trouble, kind: 'limit', resetsAt } : { ...trouble, kind: 'transient' };
}

const isTimeout = (error: unknown): boolean =>
  hasCode(error, 'UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT') ||
  (error instanceof Error && isTimeout(error.cause));

function retryTime(headers: Record<string, string>, body: string): number | undefined {
  const retryAfter = headers['retry-after'];
  const now = Date.now();
  return [
    now + Number(headers['retry-after-ms']),
    now + Number(retryAfter) * 1000,
    Date.parse(retryAfter ?? ''),
    // Gemini says it in the body.
    now + Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ].find(Number.isFinite);
}
