// A plan lands stage by stage, and within a stage by its dependencies. A chain is a plan with one task in each stage.
// A task's turn has come when all that lands before it is in the queue. With several lanes its agent may start sooner.
import { chainsBehind, groupBy, inDependencyOrder, widestWave } from './graph.js';
import type { Plan, Task } from './types.js';

/** What a run knows about an open task, beyond what the plan says. */
export interface OrderHints {
  /** In a chain, the earlier tasks that it is guessed to need. Without a guess it needs them all. */
  guessed?: readonly string[];
  /** The earlier tasks that it has turned out to need. */
  learned?: readonly string[];
  /** Starting before its turn has gone wrong. */
  awaitsTurn?: boolean;
  /** It needs no more agents. Other tasks may start on `sound` work, and not on work that a check or a hook refused. */
  finished?: 'sound' | 'refused';
}

/** Keys of the open tasks that a run has dealt with, in one way or another. */
export interface Progress {
  /** Has a candidate in the queue, on which later tasks may build. */
  queued: ReadonlySet<string>;
  busy: ReadonlySet<string>;
  /** Failed, or waiting for a person. */
  stuck: ReadonlySet<string>;
  skipped: ReadonlySet<string>;
  hints?: ReadonlyMap<string, OrderHints>;
}

export interface OrderOptions {
  keepGoing?: boolean;
  independent?: boolean;
  optionalTasks?: boolean;
  parallel?: number;
}

/** What the order of a task depends on. */
export type OrderedTask = Pick<Task, 'key' | 'done' | 'optional' | 'priority' | 'dependsOn' | 'stage' | 'phase'>;

export interface OrderedPlan<T extends OrderedTask> {
  format: string;
  declaresOrder: boolean;
  tasks: T[];
}

export interface StartableTask<T = Task> {
  task: T;
  /** Keys of the queued tasks that it directly builds on. */
  needs: string[];
  /** Keys of the finished tasks, not yet queued, whose work its files must hold, in order. Empty in its turn. */
  borrows: string[];
}

export interface Readiness<T> {
  /** The tasks that may start now, best first. A finished one is among them when it may enter the queue. */
  ready: StartableTask<T>[];
  /** For each task that cannot start until a person acts, the key of the task that they have to act on. */
  blockedBy: Map<string, string>;
  /** Keys of the tasks that have yet to enter the queue and need no person for that, in the order of one lane. */
  pending: string[];
}

/** The open tasks that a run should do, in file order. */
export const wantedTasks = <T extends OrderedTask>(plan: OrderedPlan<T>, { optionalTasks }: OrderOptions = {}): T[] =>
  plan.tasks.filter((task) => !task.done && (optionalTasks || !task.optional));

export const isChain = ({ declaresOrder }: { declaresOrder: boolean }, { independent }: OrderOptions): boolean =>
  !declaresOrder && !independent;

/** The one answer to what may start and what blocks the rest, for the scheduler and for every view. */
export function findReadiness<T extends OrderedTask>(
  plan: OrderedPlan<T>,
  progress: Progress,
  options: OrderOptions = {},
): Readiness<T> {
  const { queued, busy, hints } = progress;
  const hasLanes = (options.parallel ?? 1) > 1;
  const done = doneKeys(plan);
  const stages = groupIntoStages(plan, options);
  const blockedBy = findBlockers(stages, done, progress, Boolean(options.keepGoing) || plan.format === 'specs');

  const ready: StartableTask<T>[] = [];
  const pending = new Set<string>();
  /** For each task that others may start on, the finished work that comes with it, its own included. */
  const lendable = new Map<string, string[]>();
  let ahead: string[] = [];
  for (const stage of stages) {
    const isStageInTurn = !pending.size;
    const earlierStages = lendable.size === pending.size ? [...pending] : undefined;
    const startable = new Map<T, StartableTask<T>>();
    for (const task of sortByDependencies(stage)) {
      const { key, dependsOn } = task;
      if (queued.has(key) || isHeld(progress, key) || blockedBy.has(key)) continue;
      const { guessed, learned = [], awaitsTurn, finished } = hints?.get(key) ?? {};
      // Hints count only for tasks that come earlier and can come, so they can neither make a cycle nor block.
      const hinted = [...(guessed ?? []), ...learned].filter((need) => pending.has(need) || queued.has(need));
      const named = [...dependsOn.filter((need) => !done.has(need)), ...hinted];
      const missing = named.filter((need) => !queued.has(need));
      const isInTurn = isStageInTurn && !missing.length;
      const implied = guessed ? [] : earlierStages;
      const borrows = implied && collectWork([...implied, ...missing], lendable, pending);

      pending.add(key);
      if (borrows && finished === 'sound') lendable.set(key, [...borrows, key]);
      if (!borrows || busy.has(key) || !(isInTurn || (hasLanes && !finished && !awaitsTurn))) continue;
      const needs = [...(guessed && !isInTurn ? [] : ahead), ...named.filter((need) => queued.has(need))];
      startable.set(task, { task, needs: [...new Set(needs)], borrows });
    }
    const best = stage.filter((task) => startable.has(task));
    if (best.length > 1 && hasLanes) sortByChain(best, stage);
    for (const task of best) ready.push(startable.get(task) as StartableTask<T>);
    const inQueue = stage.filter(({ key }) => queued.has(key));
    if (inQueue.length) ahead = inQueue.map(({ key }) => key);
  }
  return { ready, blockedBy, pending: [...pending] };
}

/** Keys of the tasks that one lane would do before this one, and that are neither done nor queued. */
export const listEarlier = ({ pending }: Pick<Readiness<never>, 'pending'>, key: string): string[] =>
  pending.slice(0, Math.max(0, pending.indexOf(key)));

const isHeld = ({ stuck, skipped }: Progress, key: string): boolean => stuck.has(key) || skipped.has(key);

/** The finished work that comes with `needs`, in the order of `pending`. Undefined unless all of it can be had. */
function collectWork(needs: string[], lendable: Map<string, string[]>, pending: Set<string>): string[] | undefined {
  if (!needs.length) return [];
  if (!needs.every((need) => lendable.has(need))) return undefined;
  const work = new Set<string>();
  // A later task's work usually comes with that of the earlier ones.
  for (const need of needs.toReversed()) if (!work.has(need)) lendable.get(need)?.forEach((key) => work.add(key));
  return [...pending].filter((key) => work.has(key));
}

function findBlockers(
  stages: OrderedTask[][],
  done: Set<string>,
  progress: Progress,
  keepGoing: boolean,
): Map<string, string> {
  const { queued, busy, stuck } = progress;
  const blockedBy = new Map<string, string>();
  const wanted = keysOf(stages.flat());
  const isIdle = ({ key }: OrderedTask): boolean => !queued.has(key) && !busy.has(key) && !isHeld(progress, key);
  /** Only a person can bring in a task that is held, or that is optional and was not asked for. */
  const findBlocker = (key: string): string | undefined => {
    if (done.has(key) || queued.has(key)) return undefined;
    return isHeld(progress, key) || !wanted.has(key) ? key : blockedBy.get(key);
  };

  let stuckEarlier: string | undefined;
  for (const stage of stages) {
    for (const task of sortByDependencies(stage).filter(isIdle)) {
      const blocker = task.dependsOn.map(findBlocker).find(Boolean) ?? stuckEarlier;
      if (blocker) blockedBy.set(task.key, blocker);
    }
    if (!keepGoing) stuckEarlier ??= stage.find(({ key }) => stuck.has(key))?.key;
  }
  return blockedBy;
}

/** The order with one lane, and how many tasks can run at once. */
export function outline(plan: Plan, options: OrderOptions = {}): { order: Task[]; width: number } {
  const met = doneKeys(plan);
  const stages = groupIntoStages(plan, options).map((stage) => {
    const order = inDependencyOrder(stage, (key) => met.has(key));
    for (const { key } of order) met.add(key);
    return order;
  });
  return { order: stages.flat(), width: Math.max(0, ...stages.map(widestWave)) };
}

function groupIntoStages<T extends OrderedTask>(plan: OrderedPlan<T>, options: OrderOptions): T[][] {
  const tasks = wantedTasks(plan, options).sort((a, b) => (a.phase ?? 0) - (b.phase ?? 0) || a.priority - b.priority);
  if (isChain(plan, options)) return tasks.map((task) => [task]);
  return [...groupBy(tasks, (task) => [task.stage ?? task.phase ?? 0])]
    .sort(([a], [b]) => a - b)
    .map(([, stage]) => stage);
}

const keysOf = (tasks: OrderedTask[]): Set<string> => new Set(tasks.map(({ key }) => key));
const doneKeys = (plan: OrderedPlan<OrderedTask>): Set<string> => keysOf(plan.tasks.filter((task) => task.done));

/** The longest chain decides when the run ends, so it starts first. */
function sortByChain(ready: OrderedTask[], stage: OrderedTask[]): void {
  const behind = chainsBehind(sortByDependencies(stage));
  ready.sort((a, b) => a.priority - b.priority || (behind.get(b.key) ?? 0) - (behind.get(a.key) ?? 0));
}

function sortByDependencies<T extends OrderedTask>(stage: T[]): T[] {
  const open = keysOf(stage);
  return inDependencyOrder(stage, (key) => !open.has(key));
}
