// What the client, the workflows and the activities share. History is open to anyone who can reach the server,
// so payloads hold names, counts and commits, and never a command, a prompt or a key.

export const RUN_WORKFLOW = 'run';

/** Only wakes the scheduler. What changed is in the run's journal. */
export const WAKE_SIGNAL = 'lookAgain';

export const SEARCH_ATTRIBUTES = { repository: 'RalphRepository', branch: 'RalphBranch', state: 'RalphState' } as const;

/** In a fleet these have queues of their own, so that a machine takes only as many as it has lanes. */
export const agentQueue = (taskQueue: string): string => `${taskQueue}/agents`;
export const checkQueue = (taskQueue: string): string => `${taskQueue}/checks`;

export interface RunInput {
  run: string;
  fleet: boolean;
  /** Whether the namespace knows our search attributes. */
  searchable: boolean;
}

export type AgentStep = 'approach' | 'approach-review' | 'implement' | 'second-opinion';
export type TaskStep = AgentStep | 'queue';

/** How far a task has come. */
export interface TaskProgress {
  /** Undefined when the task has failed or waits for a person. */
  next?: TaskStep;
  /** How many of its agent processes have ended. An activity that finds a later turn has run already. */
  turn: number;
  attempt: number;
}

/** The id and title are cut short, and escaped for the Web UI. */
export interface TaskLabel {
  key: string;
  id: string;
  title: string;
}

export interface ReadyTask extends TaskProgress, TaskLabel {
  /** The queued tasks that it may not land without. */
  needs: string[];
  /** Its agent was started before this execution, and has to be picked up whatever the limits say. */
  underWay: boolean;
  /** Its agent is at a usage limit until then. */
  notBefore?: number;
}

export interface InFlight {
  working: string[];
  stacked: string[];
}

export interface RunLimits {
  parallel: number;
  iterationsLeft?: number;
  budgetSpent: boolean;
}

export interface Schedule {
  tip: string;
  /** The best few, best first. */
  ready: ReadyTask[];
  limits: RunLimits;
  paused: boolean;
  /** Nothing more may start until a person has acted. */
  halted: boolean;
  /** What runs now has to end, too. */
  stopping: boolean;
  /** How much guidance there has been, so that a task which waits for some can tell when to ask again. */
  guidance: number;
  done: number;
  total: number;
  /** A few tasks for the Web UI: the latest to land, those that need a person, and the next. */
  table: (TaskLabel & { status: string })[];
}

export interface RunOutcome {
  /** `incomplete`: work remains. `halted`: a limit or a fault ended the run early. `stopped`: a person did. */
  kind: 'complete' | 'incomplete' | 'halted' | 'stopped';
  done: number;
  total: number;
}

export interface TaskRef {
  run: string;
  task: string;
}

export interface AgentInput extends TaskRef {
  turn: number;
  base: string;
  needs: string[];
}

export interface CandidateRef extends TaskRef {
  commit: string;
}

export type CommitResult = { outcome: 'stacked'; commit: string } | { outcome: 'refused' | 'withdrawn' };

/** `crowded`: it failed while other checks ran. `stale`: the commit is no longer the task's candidate. */
export type CheckVerdict = 'passed' | 'failed' | 'crowded' | 'stale';

export interface LandResult {
  outcome: 'landed' | 'stale' | 'unapproved' | 'withdrawn';
  tip: string;
}
