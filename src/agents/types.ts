import type { Settings, Tool } from '../lib/config/schema.js';

export type Role = 'implement' | 'plan' | 'review';

/** One of the tools that we know, or the user's own shell command. */
export type AgentChoice = { tool: Tool; model?: string } | { tool: 'command'; command: string; model?: string };

export interface LaneFolders {
  root: string;
  /** The root of the user's checkout. */
  checkout: string;
  /** A folder beside the lane, for files that are meant for its agent. */
  notes: string;
}

export interface Invocation {
  role: Role;
  settings: Settings;
  model?: string;
  /** The folder that the agent starts in. */
  cwd: string;
  /** Unset where the agent starts in the user's checkout itself, and on a fleet's worker, which has no checkout. */
  lane?: LaneFolders;
  /** The same for every process of one attempt, so that an agent which can resume does. Safe as a file name. */
  attemptId: string;
  /** Folders outside `cwd` that hold what the prompt points at. */
  readable: string[];
  /** What is left of the budgets, for agents that can enforce one. */
  budgetUsd?: number;
  budgetTokens?: number;
}

export interface Usage {
  /** Undefined is "unknown", which is not 0. */
  tokens?: number;
  costUsd?: number;
}

/** Why the process ended, when the cause lies with the agent's service or set-up and not with the task. */
export type AgentError =
  /** `resetsAt` is in epoch milliseconds. */
  | { kind: 'limit'; message: string; resetsAt?: number }
  | { kind: 'transient'; message: string }
  /** A bad key, no credit, denied writes: nothing will work until a person acts. The message says what to do. */
  | { kind: 'fatal'; message: string }
  | { kind: 'context'; message: string }
  | { kind: 'budget'; message: string }
  | { kind: 'error'; message: string };

export type AgentEvent =
  /** A whole message, or with `isPiece` the next piece of one. */
  | { type: 'text'; text: string; isPiece?: boolean }
  | { type: 'tool'; name: string; detail: string }
  /** Adds to what was reported before. */
  | ({ type: 'usage' } & Usage)
  /** An empty `finalText` stands for the text since the last tool use. `isFinal`: the CLI will not retry after it. */
  | { type: 'outcome'; finalText: string; trouble?: AgentError; isFinal?: boolean }
  /** The CLI has started in a way that makes its work useless, so it is ended at once. */
  | { type: 'unusable'; message: string };

/** Work that an agent found, and that is no part of its task. */
export interface ProposedTask {
  title: string;
  description: string;
}

/** What the agent itself said, in its result file or its last message. */
export interface SelfReport {
  outcome: 'finished' | 'unchanged' | 'question' | 'blocked' | 'needs' | 'partly' | 'handoff' | 'unclear';
  /** The summary of the work, the question, the hand-off note or a reviewer's reasons. */
  summary: string;
  learnings: string[];
  /** Reusable lessons, for "Codebase Patterns". */
  patterns: string[];
  /** True only for a reviewer's clear yes; false for a clear no. */
  approves?: boolean;
  /** For the outcome `needs`: the earlier tasks whose work its files lack, as the agent spelt their ids. */
  needs?: string[];
  proposals?: ProposedTask[];
  /** The criteria that it says it could not verify. */
  unverified?: string[];
}

export interface AgentReport {
  usage: Usage;
  finalText: string;
  /** The start of its result file, for an answer that is no statement about a task. */
  resultText?: string;
  trouble?: AgentError;
  statement: SelfReport;
}
