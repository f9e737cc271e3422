import type { IncomingHttpHeaders } from 'node:http';

export type Api = 'anthropic' | 'responses' | 'chat' | 'gemini';

export interface ModelRequest {
  api: Api;
  url: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  model: string;
  /** The names of the tools on offer. Requests for titles and summaries have none. */
  tools: string[];
  /** How many answers of the model the conversation already holds: 0 in a fresh one. */
  turn: number;
  /** All the text of the conversation, with the system prompt and tool results. */
  text: string;
  /** The text since the model's last answer: tool results, or what the user said. */
  latest: string;
}

export interface ToolCall {
  name: string;
  /** A string is the free-form input of a custom tool, which only the Responses API has. */
  input: Record<string, unknown> | string;
}

/** `input` leaves out the cached tokens, whatever the API's own habit. */
export interface TokenUsage {
  input: number;
  cached: number;
  output: number;
}

export interface Answer {
  text?: string;
  calls?: ToolCall[];
  /** By default 100 tokens in, none cached, and 20 out. */
  usage?: Partial<TokenUsage>;
}

export interface HttpError {
  status: number;
  message?: string;
  /** Such as `insufficient_quota`. By default, the one that goes with the status. */
  code?: string;
  headers?: Record<string, string>;
  /** Further fields of the body's `error`, such as `resets_at`. */
  details?: Record<string, unknown>;
}

/** `hang` never responds. `stall` goes silent in mid-answer, and `cut` drops the connection there. */
export type Reply = Answer | HttpError | { fault: 'hang' | 'stall' | 'cut' };

export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

export interface FullAnswer {
  id: string;
  model: string;
  text: string;
  calls: (ToolCall & { id: string })[];
  usage: TokenUsage;
}

export type StreamEvent = Record<string, unknown> | '[DONE]';

/** How one API spells things. */
export interface Wire {
  path: RegExp;
  stream(answer: FullAnswer): StreamEvent[];
  whole(answer: FullAnswer): object;
  error(error: HttpError & { message: string }): object;
}
