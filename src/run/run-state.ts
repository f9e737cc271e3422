// What a run's events add up to. The loop and every view read this and nothing else.
import type { Settings } from '../lib/config/schema.js';
import type { CheckStandard } from './check-standards.js';
import type { AgentStart, CheckResult, Ending, Merge, OrderGuess, OrderQuestion, TaskOutline } from './event-parts.js';
import type { EventBody, EventOfType, RunEvent, TaskEventBody } from './events.js';
import type { Proposal } from './proposals.js';
import { blankRecord, getLandedCommit, getRunningAgent, type Spending, type TaskRecord } from './task-state.js';

/** What `sync` or `merge` asked for. It stands until it is met, so a kill does not lose it. */
export interface MergeRequest {
  branch: string;
  /** The plan is to be archived, and the base branch moved. */
  finishes: boolean;
  /** How many merges were prepared for it. */
  rounds: number;
}

/** A dropped merge never lands: it was skipped, or a newer one took its place. */
export type KnownMerge = Merge & { isDropped?: boolean };

export interface RunFields {
  records: Map<string, TaskRecord>;
  /** The plan at the tip, by key, in file order. */
  tasks: ReadonlyMap<string, TaskOutline>;
  declaresOrder: boolean;
  planFormat?: string;
  /** By task. */
  orderGuesses: Map<string, OrderGuess>;
  /** The question about the order that is under way, and how many have been asked, and cut short in a row. */
  orderQuestion?: OrderQuestion;
  orderQuestions: { asked: number; interrupted: number };

  started?: EventOfType<'run-started'>;
  ending?: Ending;
  halt?: EventOfType<'halted'>;
  paused: boolean;
  stopRequested: boolean;
  /** How many commands the user has given, so that whoever waits for one can tell when it has come. */
  commandCount: number;
  runSettings?: Partial<Settings>;
  steering: readonly EventOfType<'steered'>[];
  /** By `cooldownKey`. `streak` counts a tool's cooldowns since it last worked. */
  cooldowns: Map<string, EventOfType<'held'> & { streak: number }>;
  /** By machine, why it takes no more work. */
  workersOut: ReadonlyMap<string, string>;

  iterations: number;
  spent: Spending;
  /** Tasks that failed for good since the last landing. */
  failedInARow: readonly { task: string; signature?: string }[];

  tip?: string;
  published?: string;
  lagging?: string;
  /** Tasks that landed after what was last published. */
  unpublished: readonly string[];
  /** Every commit that an agent may be started on. Candidates name their task and parent. */
  commits: Map<string, { task: string; parent: string; work?: string } | undefined>;
  /** In order. */
  landings: readonly { task: string; commit: string; work?: string; results: CheckResult[] }[];

  /** The latest commit on the branch that the run did not make. */
  rebasedOn?: string;
  /** The conditions of the last rehearsal that went well. */
  rehearsed?: string;
  /** By the check's name. */
  checkStandards: Map<string, CheckStandard>;
  /** The same as rehearsals left them, before landings raised them. */
  rehearsedStandards: Map<string, CheckStandard>;

  proposals: readonly Proposal[];
  mergeRequest?: MergeRequest;
  /** In order, whether they have landed or not. */
  merges: readonly KnownMerge[];
  /** `merge` has moved the base branch. */
  merged?: EventOfType<'merged'>;

  /** Events that came too late to count. */
  staleEvents: readonly RunEvent[];
}

export type RunState = {
  readonly [Field in keyof RunFields]: RunFields[Field] extends Map<infer Key, infer Value>
    ? ReadonlyMap<Key, Value>
    : RunFields[Field];
};

export const EMPTY_RUN: RunState = {
  records: new Map(),
  tasks: new Map(),
  declaresOrder: false,
  orderGuesses: new Map(),
  orderQuestions: { asked: 0, interrupted: 0 },
  paused: false,
  stopRequested: false,
  commandCount: 0,
  steering: [],
  cooldowns: new Map(),
  workersOut: new Map(),
  iterations: 0,
  spent: {},
  failedInARow: [],
  unpublished: [],
  commits: new Map(),
  landings: [],
  checkStandards: new Map(),
  rehearsedStandards: new Map(),
  proposals: [],
  merges: [],
  staleEvents: [],
};

/** The machine of a run that has only one. */
export const LOCAL_MACHINE = 'local';

/** In a fleet, a limit belongs to the worker that met it. */
export const cooldownKey = (tool: string, machine = LOCAL_MACHINE): string =>
  machine === LOCAL_MACHINE ? tool : `${tool} ${machine}`;

export const getRecord = ({ records }: RunState, key: string): TaskRecord => records.get(key) ?? blankRecord(key);

/** Optional tasks that were not asked for do not count. */
export function countTasks(state: RunState): { done: number; total: number } {
  const tasks = [...state.tasks.values()].filter(({ done, leftOut }) => done || !leftOut);
  return { done: tasks.filter(({ done }) => done).length, total: tasks.length };
}

export const listRunningAgents = ({ records }: RunState): (AgentStart & { task: string })[] =>
  [...records.values()].flatMap((record) => {
    const agent = getRunningAgent(record);
    return agent ? [{ ...agent, task: record.key }] : [];
  });

/** Every agent process that is under way, the one that is asked about the order included. */
export const listAgentProcesses = (state: RunState): Pick<AgentStart, 'share' | 'machine' | 'lane'>[] => [
  ...listRunningAgents(state),
  ...(state.orderQuestion ? [state.orderQuestion] : []),
];

/** The candidates that `commit` is or sits on and that have not landed, nearest first. */
export function listCandidatesUnder(state: RunState, commit: string): { task: string; work?: string }[] {
  const under = [];
  for (let at = commit, candidate; (candidate = state.commits.get(at)); at = candidate.parent) {
    if (getLandedCommit(getRecord(state, candidate.task)) === at) break;
    under.push(candidate);
  }
  return under;
}

/** Ties events to the task's latest agent process as of `state`, so that they are ignored if another follows it. */
export function aboutTask(state: RunState, task: string): (body: TaskEventBody) => EventBody {
  const job = getRecord(state, task).job ?? '';
  return (body) => ({ ...body, task, job });
}
