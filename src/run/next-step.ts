// Where tasks stand, worked out from the plan and the run's state.
import type { TaskProgress, TaskStep } from '../contract.js';
import type { Settings } from '../lib/config/schema.js';
import {
  findReadiness,
  isChain,
  listEarlier,
  type OrderedPlan,
  type OrderedTask,
  type OrderHints,
  type OrderOptions,
  type Readiness,
} from '../plan/order.js';
import type { Plan, Task } from '../plan/types.js';
import { getRecord, listCandidatesUnder, type RunState } from './run-state.js';
import {
  awaitsSecondTry,
  fitsWording,
  getCandidate,
  getFinishedWork,
  getRunningAgent,
  isOnHold,
  type TaskRecord,
} from './task-state.js';

type WordedTask = OrderedTask & Pick<Task, 'wording'>;

export function orderOptions(settings: Settings): OrderOptions {
  const { keep_going: keepGoing, independent, optional_tasks: optionalTasks, parallel } = settings;
  return { keepGoing, independent, optionalTasks, parallel };
}

/** The plan at the tip, as far as the journal holds it. */
export const getRecordedPlan = (state: RunState): OrderedPlan<WordedTask> => ({
  format: state.planFormat ?? '',
  declaresOrder: state.declaresOrder,
  tasks: Array.from(state.tasks.values(), (task) => ({
    ...task,
    optional: task.leftOut,
    priority: task.priority ?? 0,
  })),
});

/** Whether tasks may start before their turn on an agent's guess of what they need. */
export const guessesOrder = (plan: { declaresOrder: boolean }, settings: Settings): boolean =>
  settings.guess_order && settings.parallel > 1 && isChain(plan, orderOptions(settings));

export function listGuessedNeeds(state: RunState, task: Pick<Task, 'key' | 'wording'>): string[] | undefined {
  const guess = state.orderGuesses.get(task.key);
  return guess?.wording === task.wording ? guess.needs : undefined;
}

/** `queued` tasks have candidates that others may build on, and `busy` ones are being worked on. */
export function assessTasks<T extends WordedTask>(
  state: RunState,
  settings: Settings,
  plan: OrderedPlan<T>,
  { queued = [], busy = [] }: { queued?: string[]; busy?: string[] } = {},
): Readiness<T> {
  const held = [...state.records.values()].filter(isOnHold);
  const keysWhere = (isSkipped: boolean): Set<string> =>
    new Set(held.filter((record) => (record.state.kind === 'skipped') === isSkipped).map(({ key }) => key));
  const usesGuesses = guessesOrder(plan, settings);
  const hints = new Map<string, OrderHints>();
  for (const task of plan.tasks.filter(({ done }) => !done)) {
    const record = getRecord(state, task.key);
    hints.set(task.key, {
      guessed: usesGuesses ? listGuessedNeeds(state, task) : undefined,
      learned: [...(record.learnedNeeds ?? []), ...(record.work?.needs ?? [])],
      awaitsTurn: record.awaitsTurn,
      finished: judgeFinishedWork(record, task.wording),
    });
  }
  const progress = { queued: new Set(queued), busy: new Set(busy), stuck: keysWhere(false), skipped: keysWhere(true) };
  return findReadiness(plan, { ...progress, hints }, orderOptions(settings));
}

function judgeFinishedWork(record: TaskRecord, wording: string): OrderHints['finished'] {
  if (getFinishedWork(record)?.flags.length !== 0 || !fitsWording(record, wording)) return undefined;
  const candidate = getCandidate(record);
  return awaitsSecondTry(record) || (candidate && 'failure' in candidate) ? 'refused' : 'sound';
}

/** A task that may take its next step on top of some commit. All lists hold the keys of other tasks. */
export interface DueTask {
  task: Task;
  progress: TaskProgress;
  /** The tasks that it builds on and that have not landed. */
  needs: string[];
  /** Those of them whose finished work the commit does not hold, in order. */
  borrows: string[];
  /** The earlier tasks whose work it would start without. */
  lacks: string[];
}

/**
 * What the task is due for on top of `commit`, whose plan is given. The workflow has decided that already, but the user
 * may have ticked, removed, skipped or reordered the task since, and the workflow's messages can be forged.
 */
export function findDue(
  state: RunState,
  settings: Settings,
  { plan, commit, key }: { plan: Plan; commit: string; key: string },
): DueTask | undefined {
  const queued = listCandidatesUnder(state, commit).map(({ task }) => task);
  // A candidate holds its task's tick, though that has not landed.
  const tasks = plan.tasks.map((task) => (queued.includes(task.key) ? { ...task, done: false } : task));
  const readiness = assessTasks(
    state,
    settings,
    { format: plan.format, declaresOrder: plan.declaresOrder, tasks },
    { queued },
  );
  const startable = readiness.ready.find(({ task }) => task.key === key);
  if (!startable) return undefined;
  const { task, needs, borrows } = startable;
  return {
    task,
    progress: computeProgress(state, settings, task, [...queued, ...borrows]),
    needs: [...needs, ...borrows],
    borrows,
    lacks: listEarlier(readiness, key).filter((earlier) => !borrows.includes(earlier)),
  };
}

/** The task, if `step` is what it is due for. */
export function findTaskDue(
  state: RunState,
  settings: Settings,
  where: { plan: Plan; commit: string; key: string; step: TaskStep },
): Task | undefined {
  const due = findDue(state, settings, where);
  return due?.progress.next === where.step ? due.task : undefined;
}

/** Whether to ask an agent about the order now: some task that no agent has begun may be able to start sooner. */
export function isOrderUnknown(state: RunState, settings: Settings): boolean {
  if (!guessesOrder(state, settings)) return false;
  const { pending } = assessTasks(state, settings, getRecordedPlan(state));
  return pending
    .slice(1)
    .some(
      (key) => !getRecord(state, key).job && state.orderGuesses.get(key)?.wording !== state.tasks.get(key)?.wording,
    );
}

type KnownTask = Pick<Task, 'key'> & Partial<Task>;

/** `present` are the tasks that have not landed and whose work would be under its own. */
export function computeProgress(state: RunState, settings: Settings, task: KnownTask, present: string[]): TaskProgress {
  const record = getRecord(state, task.key);
  const next = findNextStep(state, settings, task, present);
  const isNewAttempt = next !== undefined && next !== 'queue' && next !== 'second-opinion';
  const attempt = getRunningAgent(record)?.attempt ?? Math.max(1, record.attempts + Number(isNewAttempt));
  return { next, turn: record.turn, attempt };
}

function findNextStep(state: RunState, settings: Settings, task: KnownTask, present: string[]): TaskStep | undefined {
  const record = getRecord(state, task.key);
  const running = getRunningAgent(record);
  if (running) return running.step;
  if (isOnHold(record)) return undefined;

  // Work that was built on another task never lands without it. If that task is given up, it goes back to its agent.
  const hasWhatItNeeds = record.work?.needs.every((need) => present.includes(need) || isOnBranch(state, need));
  const finished = getFinishedWork(record);
  if (finished && hasWhatItNeeds && fitsWording(record, task.wording))
    return finished.flags.length ? 'second-opinion' : 'queue';

  const { approach } = record;
  if (approach?.approved || !(task.ambiguous || settings.review.includes('plan'))) return 'implement';
  return approach && approach.approved === undefined ? 'approach-review' : 'approach';
}

/** A skipped redo counts as done, and a skipped merge is no task any more, but neither has left its work there. */
function isOnBranch(state: RunState, key: string): boolean {
  const { kind } = getRecord(state, key).state;
  return kind !== 'skipped' && (state.tasks.get(key)?.done ?? kind === 'landed');
}
