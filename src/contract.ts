// What the client, the workflows and the activities share. History is open to anyone who can reach the server,
// so payloads hold names, counts, commits and shortened causes, and never a prompt, a key or anything that a worker runs.

/** A change that open executions cannot replay takes a new name here. Workers replace an execution of any other. */
export const RUN_WORKFLOW = 'runPlan';

/** Only wakes the scheduler. What changed is in the run's journal. */
export const WAKE_SIGNAL = 'wake';
/** Carries the `RunSummary` of a run that was ended outside the workflow, which then only has to close. */
export const ENDED_SIGNAL = 'runEnded';

/** How Temporal spaces the tries of an activity. With `FAULTS_ALLOWED`, a fault is retried for about five minutes. */
export const RETRY_POLICY = { initialInterval: 250, backoffCoefficient: 2, maximumInterval: 30_000 };
export const FAULTS_ALLOWED = 16;

/** The failures that are the work's and no fault. Each is red in the Web UI, and has the activity's result as details. */
export const WORK_FAILURES = [
  'AttemptFailed',
  'AgentInterrupted',
  'ReviewRejected',
  'CommitRefused',
  'CheckFailed',
  'RehearsalFailed',
] as const;
export type WorkFailure = (typeof WORK_FAILURES)[number];

export const SEARCH_ATTRIBUTES = { repository: 'RalphRepository', branch: 'RalphBranch', state: 'RalphState' } as const;

/** In a fleet these have queues of their own, so that a machine takes only as many as it has lanes. */
export const agentQueue = (taskQueue: string): string => `${taskQueue}/agents`;
export const checkQueue = (taskQueue: string): string => `${taskQueue}/checks`;
/** Only that machine polls it, so work can be sent to where its agent or its commits are. */
export const machineQueue = (taskQueue: string, machine: string): string => `${taskQueue}/machines/${machine}`;

export interface RunInput {
  run: string;
  fleet: boolean;
  /** Whether the namespace knows our search attributes. */
  searchable: boolean;
  /** Continues as new at this many events, if Temporal has not suggested it sooner. */
  maxHistoryEvents?: number;
  /** A machine that leaves an activity in its queue for this long is taken to be lost. */
  machineTimeoutMs?: number;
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
  /** Where that agent is. */
  machine?: string;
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
  /** The machine that made it. */
  machine?: string;
  tip: string;
  /** The best few, best first. */
  ready: ReadyTask[];
  limits: RunLimits;
  /** An agent is to be asked which tasks need which, or has been and is still at it. */
  orderQuestion?: 'due' | 'under-way';
  orderMachine?: string;
  paused: boolean;
  /** Nothing more may start until a person has acted. */
  halted: boolean;
  /** What runs now has to end, too. */
  stopping: boolean;
  /** How many commands the user has given, so that a task which waits for one can tell when to ask again. */
  commandCount: number;
  done: number;
  total: number;
  table: TaskTable;
}

/** The plan's tasks, for the Web UI. `omitted` counts those that did not fit. */
export interface TaskTable {
  rows: (TaskLabel & { status: string })[];
  omitted: number;
}

/** A short activity is told what will be in flight if it succeeds, and then gives the next schedule with its result. */
export interface ScheduleRequest {
  thenInFlight?: InFlight;
}
export interface ScheduleReply {
  schedule?: Schedule;
}

export interface RunOutcome {
  /** `incomplete`: work remains. `halted`: a limit or a fault ended the run early. `stopped`: a person did. */
  kind: 'complete' | 'incomplete' | 'halted' | 'stopped';
  done: number;
  total: number;
}

export interface RunSummary extends RunOutcome {
  /** Why it ended, and which tasks need a person. */
  message: string;
  tokens?: number;
  costUsd?: number;
  /** A line for each task. */
  tasks: string[];
}

export interface TaskRef {
  run: string;
  task: string;
}

export interface AgentInput extends TaskRef {
  turn: number;
  /** The tip or a candidate. The activity adds the finished work that the task needs, going by the journal. */
  base: string;
}

/** Why something failed, in one line that is safe to show as Markdown. */
export interface Explained {
  cause?: string;
}

export interface AgentResult extends Explained {
  outcome:
    'finished' | 'approved' | 'asked' | 'needs' | 'failed' | 'rejected' | 'interrupted' | 'stopped' | 'not-started';
  seconds?: number;
  tokens?: number;
  costUsd?: number;
  filesChanged?: string[];
  /** Relative to the run's folder. */
  log?: string;
  progress: TaskProgress;
}

export interface OrderResult {
  /** The first lines of what the user is told of it. Empty if the question was not due. */
  answer: string[];
  tokens?: number;
  costUsd?: number;
}

export interface CheckReport extends Explained {
  outcome: CheckVerdict;
  checks: { name: string; outcome: string; seconds: number; failing?: string[]; log: string }[];
}

export interface RehearsalReport extends Explained {
  /** The checks that fail before any task has begun. */
  redChecks: string[];
}

export interface CandidateRef extends TaskRef {
  commit: string;
}

export type CommitResult = { outcome: 'stacked'; commit: string } | { outcome: 'refused' | 'withdrawn' };

/** `failed-concurrently`: other checks ran beside it. `stale`: the commit is no longer the task's candidate. */
export type CheckVerdict = 'passed' | 'failed' | 'failed-concurrently' | 'stale';

export interface LandResult {
  outcome: 'landed' | 'stale' | 'unapproved' | 'withdrawn';
  tip: string;
  /** In a fleet, the tasks behind it that were ready too, and landed in the same push. */
  alsoLanded?: string[];
}
