import type { Settings } from '../../lib/config/schema.js';
import type { AgentEvent, Invocation } from '../types.js';

export interface Command {
  argv: [string, ...string[]];
  /** Changes to the user's environment. Undefined removes a variable. */
  env: Record<string, string | undefined>;
}

export interface Program {
  /** As it is found on PATH. */
  name: string;
  /** The words that follow "Install it". */
  howToInstall: string;
}

/** For an agent that would take an exported API key over the user's subscription. */
export interface Billing {
  keyVariable: string;
  hasSubscription(): boolean;
  /** Whether the user has told the agent itself to use this key. */
  isKeyApproved?(key: string): boolean;
}

/** All that is particular to one agent CLI. Every process supervisor loads the adapters, so keep their imports light. */
export interface Adapter {
  /** The built-in agent has none, and neither has a command of the user's. */
  program?: Program;
  billing?: Billing;
  /** What to do about a missing or refused key, as a sentence. */
  signIn: string;
  reportsCost: boolean;
  /** Why it cannot work here, and what to do about it. Starts no process. */
  whyUnusable?(settings: Settings, model?: string): string | undefined;
  /** The prompt goes on stdin. Every role but `implement` must be unable to write. */
  command(invocation: Invocation): Command;
  /**
   * Turns each JSON line of one process into events. An outcome stands until the next one, or until the agent works
   * on, so an error that it may yet recover from can be given as one. Throwing skips the line.
   */
  createParser(): Parser;
}

export type Parser = (line: unknown) => AgentEvent[];

/** `Line` says what the CLI is known to print. Nothing checks that: a line of another shape is ignored, or throws. */
export const toParser =
  <Line extends { type: string }>(parse: (line: Line) => AgentEvent[]): Parser =>
  (line) =>
    parse(line as Line);

export const fromNpm = (name: string, npmPackage: string): Program => ({
  name,
  howToInstall: `with "npm install -g ${npmPackage}"`,
});

export const flag = (name: string, value: string | number | undefined): string[] =>
  value === undefined ? [] : [name, String(value)];

export const addCounts = (...counts: (number | undefined)[]): number =>
  counts.reduce<number>((total, count) => total + (count ?? 0), 0);

const TELLING_INPUTS = ['command', 'cmd', 'pattern', 'file_path', 'filePath', 'path', 'url', 'query', 'description'];

/** The one input that tells a reader most about a tool call. */
export function summarizeInput(input: Record<string, unknown> = {}): string {
  const values = [...TELLING_INPUTS.map((key) => input[key]), ...Object.values(input)];
  return values.find((value) => typeof value === 'string') ?? '';
}
