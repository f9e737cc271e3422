import type { LanguageModelV3ReasoningPart, LanguageModelV3TextPart, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { SelfReport, AgentError, Usage } from '../types.js';

export interface SessionCheck {
  command: string;
  /** Relative to the workspace's root, and above it where that is a subfolder of the project. */
  folder: string;
  /** Found in the project's files, and not named by the user. */
  found?: boolean;
}

export interface ToolCall {
  type: 'tool-call';
  id: string;
  name: string;
  /** As the model sent it, which need not be JSON. */
  arguments: string;
  providerOptions?: SharedV3ProviderOptions;
}

export type ReplyPart = LanguageModelV3TextPart | LanguageModelV3ReasoningPart | ToolCall;

export interface Reply {
  parts: ReplyPart[];
  usage: Usage;
  /** It reached the model's output limit. */
  truncated?: boolean;
}

export interface ToolResult {
  output: string;
  failed?: boolean;
}

/** One message as the model sees it. A turn holds its own results, so nothing can part a call from its result. */
export type Message = { role: 'user'; text: string } | Turn;

export interface Turn {
  role: 'assistant';
  parts: ReplyPart[];
  /** In the order of the calls. */
  results: ToolResult[];
}

/** How a task ended. `answered`: the model replied in words and declared nothing. */
export interface SessionEnding extends Partial<
  Pick<SelfReport, 'learnings' | 'patterns' | 'approves' | 'needs' | 'proposals' | 'unverified'>
> {
  outcome: 'done' | 'failed' | 'question' | 'answered' | 'cancelled';
  summary: string;
  /** Done, because nothing needed changing. */
  unchanged?: boolean;
  /** Failed, because the rest needs a fresh start. */
  handoff?: boolean;
}

/** Why work stopped on a task that stays open. */
export type Pause =
  { outcome: 'turns' | 'interrupted'; summary: string } | { outcome: 'trouble'; summary: string; trouble: AgentError };

/** What a call was about to do, recorded first so that a crash leaves no doubt. */
export type Intent =
  { kind: 'change'; file: string; digest: string; output: string } | { kind: 'command'; job: string };

/** A line of the conversation's file. */
export type ConversationEntry =
  /** `briefing` is the stored name of the project's context, which goes with the first prompt. */
  | { type: 'prompt'; text: string; briefing?: string; checks?: SessionCheck[] }
  | { type: 'note'; text: string }
  | ({ type: 'reply' } & Reply)
  | { type: 'intent'; intent: Intent }
  | ({ type: 'result'; ending?: SessionEnding } & ToolResult)
  | { type: 'end'; ending: SessionEnding }
  | { type: 'commands-allowed' }
  | { type: 'overflow' }
  | { type: 'summary'; text: string; replaces: number; usage: Usage }
  /** The conversation is again what it was when it had this many entries. */
  | { type: 'rewind'; to: number }
  /** Never written: it stands for a line that cannot be read, so that later entries keep their numbers. */
  | { type: 'damaged' };

/** All that Temporal's history learns of a session: what is due, and at which entry of the conversation. */
export interface SessionStep {
  kind: 'model' | 'tool' | 'compact' | 'end';
  entry: number;
  /** One of our own tool names, never the model's text. */
  tool?: string;
}

export type Phase = 'observe' | 'plan' | 'act' | 'verify';

/** What `agent --json` prints, one to a line. */
export type SessionEvent =
  | { type: 'session'; id: string; provider: string; model: string; workspace: string; resumed: boolean }
  | { type: 'thinking' }
  | { type: 'delta'; text: string }
  | { type: 'text'; text: string }
  | ({ type: 'usage' } & Usage)
  | { type: 'tool'; name: string; phase: Phase; detail: string }
  | { type: 'diff'; path: string; diff: string }
  | ({ type: 'result'; name: string } & ToolResult)
  | { type: 'notice'; text: string }
  | ({ type: 'end'; usage: Usage } & (SessionEnding | Pause));

export type Emit = (event: SessionEvent) => void;

/** The user's answer to "may I?". `always` covers every later command of the session. */
export type Permission = { answer: 'once' | 'always' } | { answer: 'no'; reason?: string };

/** Asks the user. Both reject when `signal` aborts. */
export interface Prompter {
  askPermission(question: string, subject: 'change' | 'command', signal: AbortSignal): Promise<Permission>;
  ask(question: string, signal: AbortSignal): Promise<string | undefined>;
}
