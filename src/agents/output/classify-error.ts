import { anyOf } from '../../lib/any-of.js';
import { oneLine } from '../../lib/text.js';
import { resetTime } from './reset-time.js';
import type { AgentEvent, AgentError } from '../types.js';

/** What an agent's error event holds. Never text that the model wrote or a tool printed: that may mention anything. */
export interface ErrorOutput {
  message: string;
  status?: number;
  /** More to go by, which is not shown: an error code, a response body. */
  evidence?: string;
  resetsAt?: number;
}

const STATUS = /(?:^|status:? |API error:? \(?|"code": ?|\(HTTP )([45]\d\d)\b/i;
const NO_CREDIT = anyOf(
  'i',
  /credit balance|billing_error|insufficient[ _](quota|balance|credits?|funds)|out of credits/,
  /quota exceeded\. check your plan|(Upgrade your plan|Add a payment method) to continue/,
  // Google uses OpenAI's sentence for an empty account to mean a limit that passes.
  /^(?![^]*(google|gemini|resource_exhausted))[^]*exceeded your current quota/,
);
/** These name a setting of the account, and say themselves what to do. */
const NOT_IN_PLAN = /hit your spend cap|To use Codex with your ChatGPT plan|Check your settings to continue/i;
const BAD_KEY = anyOf(
  'i',
  /(invalid|incorrect|missing|no) (x-)?api[ _-]key|api key not valid|authentication_(error|failed)|invalid auth method/,
  /not logged in|sign in to continue|authentication (failed|required)|login failed|run \/login|(log|sign) in again|token (has )?(expired|been revoked)/,
  /missing environment variable|must specify the \w+ environment variable|set an auth method/,
);
const BAD_SETUP = anyOf(
  'i',
  /model\b.{0,80}\b(not found|not exist|not supported)|model_not_found/,
  /root\/sudo privileges|error loading config|unknown (option|argument)|unexpected argument/,
);
const CONTEXT = anyOf(
  'i',
  /prompt is too long|context[ _](window|length|size|limit)|ContextOverflow|exceeds the maximum number of tokens/,
);
const LIMIT = anyOf(
  'i',
  /(usage|rate|session|weekly|daily|hour)[ _-]limit|hit your [\w -]{0,20}limit|out of extra usage/,
  /too many requests|daily quota|quota exceeded|current quota|resource_exhausted|exhausted your capacity/,
);
const TRANSIENT = anyOf(
  'i',
  /overloaded|high demand|at capacity|internal server error|server_error|service unavailable|bad gateway/,
  /timed out|stream disconnected|\bterminated\b|socket hang up|fetch failed|network error|reconnecting/,
  /error while reading the server response/,
  /connection (error|failed|refused|reset|closed)|(unable to|cannot) connect|ECONN|ENOTFOUND|ETIMEDOUT|EAI_AGAIN/,
);

export function classifyError(failure: ErrorOutput, signIn: string): AgentError {
  const text = `${failure.message}\n${failure.evidence ?? ''}`.slice(0, 20_000);
  const status = failure.status ?? Number(STATUS.exec(text)?.[1]);
  const message = oneLine(failure.message, 1000);
  const fatal = (hint: string): AgentError => ({ kind: 'fatal', message: `${message.replace(/\.$/, '')}. ${hint}` });

  if (NOT_IN_PLAN.test(text)) return { kind: 'fatal', message };
  if (status === 402 || NO_CREDIT.test(text)) return fatal('Add credit to the account, or use another key.');
  if (status === 401 || BAD_KEY.test(text)) return fatal(signIn);
  if (status === 429 || LIMIT.test(text))
    return { kind: 'limit', message, resetsAt: failure.resetsAt ?? resetTime(text) };
  if (status === 413 || CONTEXT.test(text)) return { kind: 'context', message };
  if (status === 403 || BAD_SETUP.test(text))
    return fatal("Check the model's name, and the agent's version and settings.");
  if (status === 408 || status >= 500 || TRANSIENT.test(text)) return { kind: 'transient', message };
  return { kind: 'error', message };
}

export const failed = (failure: ErrorOutput, signIn: string): AgentEvent => ({
  type: 'outcome',
  finalText: '',
  trouble: classifyError(failure, signIn),
});
