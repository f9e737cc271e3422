// A run's journal is a list of these. It is a stored format: add fields and types, and change none.
import type { SelfReport, Usage } from '../agents/types.js';
import type { Settings } from '../lib/config/schema.js';
import type { AgentStep, RunOutcome } from '../contract.js';

export interface TaskOutline {
  key: string;
  id: string;
  title: string;
  done: boolean;
  /** Optional and not asked for. */
  leftOut: boolean;
  dependsOn: string[];
  stage?: number;
  wording: string;
}

/** Everything that an agent left in its lane, as one commit on the base that it started from. */
export interface Work {
  commit: string;
  base: string;
  ref: string;
  /** The first of the paths that it changes. */
  files: string[];
  /** Paths that agents made and git ignores, which the checks do not see. */
  ignored: string[];
  /** The task's wording when the work was done. */
  wording: string;
  /** What was only queued when it began: the tasks that it depends on, and the work that its base held. */
  needs: string[];
  builtOn: string[];
  /** Files that still hold conflict markers, and those in a conflict that markers cannot show and it left alone. */
  conflicts: string[];
  undecided: string[];
}

export interface AttemptFailure {
  cause:
    'check' | 'hook' | 'agent' | 'timeout' | 'no-change' | 'unfinished' | 'too-large' | 'review' | 'guard' | 'conflict';
  message: string;
  /** Like every `log`, relative to the run's folder. */
  log?: string;
  /** Equal for failures that look alike. */
  signature?: string;
}

export interface CheckResult {
  command: string;
  /** `named` checks came from the user; the others were found. */
  kind: 'named' | 'test' | 'lint' | 'types' | 'build';
  /** `excused`: it failed, but was red at the run's base and has not passed since. */
  outcome: 'passed' | 'failed' | 'excused';
  log: string;
  elapsedMs: number;
}

export interface ReviewFlag {
  kind: 'unchanged' | 'tests' | 'checks' | 'conflict' | 'result';
  detail: string;
}

/** What an agent may spend. */
export interface BudgetSlice {
  budgetUsd?: number;
  budgetTokens?: number;
}

export interface AgentStart {
  share?: BudgetSlice;
  step: AgentStep;
  attempt: number;
  tool: string;
  machine: string;
  lane: number;
  log: string;
  base: string;
  /** The tree that the lane held when the agent began. */
  files: string;
  wording: string;
  needs: string[];
  builtOn: string[];
  conflicts: string[];
}

export interface Ending extends RunOutcome {
  message: string;
  /** What went wrong in telling others of it. */
  trouble?: string;
}

/** `job` names the task's latest agent process. An event about an earlier one is stale, and ignored. */
export type TaskEventBody =
  | ({ type: 'agent-started' } & AgentStart)
  | {
      type: 'agent-ended';
      log: string;
      usage: Usage;
      elapsedMs: number;
      work?: Work;
      /** Set when the process spent no attempt. `lost`: its machine is gone. */
      interrupted?: 'crash' | 'stop' | 'service' | 'lost';
    }
  | { type: 'attempt-finished'; statement: SelfReport; doubts: ReviewFlag[] }
  /**
   * Not `charged` when the cause lies with another task, or may: it is recorded again, charged, once the work that
   * it `awaits` has landed. `final` when the task has no attempt left.
   */
  | { type: 'attempt-failed'; failure: AttemptFailure; charged: boolean; final: boolean; awaits?: string[] }
  | { type: 'asked'; question: string }
  | { type: 'approach-written'; text: string }
  | { type: 'approach-judged'; approved: boolean; reasons: string; final: boolean }
  | { type: 'opinion-given'; reasons: string }
  | { type: 'stacked'; commit: string; parent: string }
  | { type: 'hook-refused'; parent: string; failure: AttemptFailure }
  | { type: 'check-started'; commit: string; command: string; machine: string; lane: number; log: string }
  | { type: 'checked'; commit: string; results: CheckResult[]; failure?: AttemptFailure }
  | { type: 'approval-wanted'; commit: string }
  | { type: 'landed'; commit: string; unchecked: boolean };

export type UserCommand =
  | { type: 'paused' | 'resumed' | 'stop-requested' }
  /** In a fleet it carries the rules of the run, which every worker lays over its own settings. */
  | { type: 'settings-changed'; rules?: Partial<Settings> }
  | { type: 'steered'; text: string; task?: string }
  | { type: 'retried' | 'skipped' | 'approved'; task: string };

export type RunEventBody =
  | {
      type: 'run-started';
      agent: string;
      parallel: number;
      uiUrl?: string;
      budgetUsd?: number;
      rules?: Partial<Settings>;
    }
  | { type: 'run-ended'; ending: Ending }
  | { type: 'plan-read'; tasks: TaskOutline[]; declaresOrder: boolean }
  /** By anything but a landing. `requeued` tasks had landed on a tip that the branch has left behind. */
  | { type: 'tip-moved'; commit: string; cause: 'bookkeeping' | 'others'; message: string; requeued: string[] }
  | { type: 'published'; commit: string }
  /** The message says why, and how to catch up. */
  | { type: 'lagging'; message: string }
  | { type: 'baseline'; command: string; red: boolean }
  | { type: 'held'; tool: string; cause: 'limit' | 'transient'; until: number; message: string }
  | { type: 'halted'; message: string; reopen?: string[] }
  | { type: 'notice'; message: string };

export type EventBody = (TaskEventBody & { task: string; job: string }) | UserCommand | RunEventBody;

export type RunEvent = EventBody & { at: number };
