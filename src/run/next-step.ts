// Where tasks stand, worked out from the plan and the run's state.
import type { TaskProgress, TaskStep } from '../contract.js';
import type { Settings } from '../lib/config/schema.js';
import { findReadiness, type OrderedPlan, type OrderedTask, type OrderOptions, type Readiness } from '../plan/order.js';
import type { Plan, Task } from '../plan/types.js';
import { getRecord, listCandidatesUnder, type RunState } from './run-state.js';
import { fitsWording, getFinishedWork, getRunningAgent, isOnHold } from './task-state.js';

export function orderOptions(settings: Settings): OrderOptions {
  const { keep_going: keepGoing, independent, optional_tasks: optionalTasks, parallel } = settings;
  return { keepGoing, independent, optionalTasks, parallel };
}

/** `queued` tasks have candidates that others may build on, and `busy` ones are being worked on. */
export function assessTasks<T extends OrderedTask>(
  state: RunState,
  settings: Settings,
  plan: OrderedPlan<T>,
  { queued = [], busy = [] }: { queued?: string[]; busy?: string[] } = {},
): Readiness<T> {
  const held = [...state.records.values()].filter(isOnHold);
  const keysWhere = (isSkipped: boolean): Set<string> =>
    new Set(held.filter((record) => (record.state.kind === 'skipped') === isSkipped).map(({ key }) => key));
  const progress = { queued: new Set(queued), busy: new Set(busy), stuck: keysWhere(false), skipped: keysWhere(true) };
  return findReadiness(plan, progress, orderOptions(settings));
}

/**
 * The task, if `step` is what it is due for on top of `commit`. The workflow has decided that already, but the user
 * may have ticked, removed, skipped or reordered the task since, and the workflow's messages can be forged.
 */
export function findTaskDue(
  state: RunState,
  settings: Settings,
  { plan, commit, key, step }: { plan: Plan; commit: string; key: string; step: TaskStep },
): Task | undefined {
  const queued = listCandidatesUnder(state, commit).map(({ task }) => task);
  const task = assessTasks(state, settings, plan, { queued }).ready.find((ready) => ready.task.key === key)?.task;
  return task && findNextStep(state, settings, task, queued) === step ? task : undefined;
}

type KnownTask = Pick<Task, 'key'> & Partial<Task>;

/** `queued` are the tasks that are ahead of it in the queue. */
export function computeProgress(state: RunState, settings: Settings, task: KnownTask, queued: string[]): TaskProgress {
  const record = getRecord(state, task.key);
  const next = findNextStep(state, settings, task, queued);
  const isNewAttempt = next !== undefined && next !== 'queue' && next !== 'second-opinion';
  const attempt = getRunningAgent(record)?.attempt ?? Math.max(1, record.attempts + Number(isNewAttempt));
  return { next, turn: record.turn, attempt };
}

function findNextStep(state: RunState, settings: Settings, task: KnownTask, queued: string[]): TaskStep | undefined {
  const record = getRecord(state, task.key);
  const running = getRunningAgent(record);
  if (running) return running.step;
  if (isOnHold(record)) return undefined;

  // Work that was built on another task never lands without it. If that task is given up, it goes back to its agent.
  const hasWhatItNeeds = record.work?.needs.every(
    (need) => state.tasks.get(need)?.done !== false || queued.includes(need),
  );
  const finished = getFinishedWork(record);
  if (finished && hasWhatItNeeds && fitsWording(record, task.wording))
    return finished.flags.length ? 'second-opinion' : 'queue';

  const { approach } = record;
  if (approach?.approved || !(task.ambiguous || settings.review.includes('plan'))) return 'implement';
  return approach && approach.approved === undefined ? 'approach-review' : 'approach';
}
