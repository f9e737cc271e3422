import type * as z from 'zod';
import type { Caps } from '../cap.js';
import type { Workspace } from '../guardrails/paths.js';
import type { Check, Ending, Person, Phase, ToolResult } from '../types.js';

export interface ToolContext {
  workspace: Workspace;
  /** How much output the model is shown. */
  caps: Caps;
  /** The checks in force. */
  checks(): Promise<Check[]>;
  /** Those that the project had when the task opened, and has no longer. */
  vanishedChecks(): Promise<Check[]>;
  checkTimeoutMs: number;
  person?: Person;
  signal: AbortSignal;
}

export interface Conclusion extends ToolResult {
  ending?: Ending;
}

export interface FileChange {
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
  isModels?: boolean;
  /** How the task ends if all of them pass. */
  ending?: Ending;
}

/** A tool changes nothing itself. It says what it would do, and the gate decides, records and does it. */
export type Action = Conclusion | FileChange | Commands;

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  phase: Phase;
  input: z.ZodType<Input>;
  /** May throw a `Refusal`. */
  plan(input: Input, context: ToolContext): Action | Promise<Action>;
}

export const defineTool = <Input>(tool: Tool<Input>): Tool => tool;
