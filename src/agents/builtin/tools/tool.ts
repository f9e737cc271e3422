import type * as z from 'zod';
import type { Workspace } from '../guardrails/paths.js';
import type { Caps } from '../truncate.js';
import type { Phase, Prompter, SessionCheck, SessionEnding, ToolResult } from '../types.js';

export interface ToolContext {
  workspace: Workspace;
  /** How much output the model is shown. */
  caps: Caps;
  /** The checks in force. */
  checks(): Promise<SessionCheck[]>;
  /** Those that the project had when the task opened, and has no longer. */
  vanishedChecks(): Promise<SessionCheck[]>;
  checkTimeoutMs: number;
  prompter?: Prompter;
  signal: AbortSignal;
}

export interface ToolOutcome extends ToolResult {
  ending?: SessionEnding;
}

export interface PlannedChange {
  /** The real path. */
  file: string;
  /** The text as it is, if there is such a file. */
  before?: string;
  /** Undefined deletes the file. */
  after?: { text: string; bytes: Buffer };
  /** The question to ask first, for a change that discards a whole file. */
  question?: string;
}

export interface Commands {
  /** Run in order, until one fails. */
  commands: { command: string; cwd: string }[];
  timeoutMs: number;
  /** The model wrote it, and not the project. */
  isFromModel?: boolean;
  /** How the task ends if all of them pass. */
  ending?: SessionEnding;
}

/** A tool changes nothing itself. It says what it would do, and the dispatcher decides, records and does it. */
export type Action = ToolOutcome | PlannedChange | Commands;

export interface BuiltinTool<Input = unknown> {
  name: string;
  description: string;
  phase: Phase;
  input: z.ZodType<Input>;
  /** May throw a `Refusal`. */
  plan(input: Input, context: ToolContext): Action | Promise<Action>;
}

export const defineTool = <Input>(tool: BuiltinTool<Input>): BuiltinTool => tool;
