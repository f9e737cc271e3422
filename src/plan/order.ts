// A plan runs stage by stage, and within a stage by its dependencies. A chain is a plan with one task in each stage.
import { chainsBehind, groupBy, inDependencyOrder, widestWave } from './graph.js';
import type { Plan, Task } from './types.js';

/** Keys of the open tasks that a run has dealt with, in one way or another. */
export interface Progress {
  /** Has a candidate in the queue, on which later tasks may build. */
  queued: ReadonlySet<string>;
  busy: ReadonlySet<string>;
  /** Failed, or waiting for a person. */
  stuck: ReadonlySet<string>;
  skipped: ReadonlySet<string>;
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
}

export interface Readiness<T> {
  /** The tasks that may start now, best first. */
  ready: StartableTask<T>[];
  /** For each task that cannot start until a person acts, the key of the task that they have to act on. */
  blockedBy: Map<string, string>;
}

/** The open tasks that a run should do, in file order. */
export const wantedTasks = <T extends OrderedTask>(plan: OrderedPlan<T>, { optionalTasks }: OrderOptions = {}): T[] =>
  plan.tasks.filter((task) => !task.done && (optionalTasks || !task.optional));

/** The one answer to what may start and what blocks the rest, for the scheduler and for every view. */
export function findReadiness<T extends OrderedTask>(
  plan: OrderedPlan<T>,
  { queued, busy, stuck, skipped }: Progress,
  options: OrderOptions = {},
): Readiness<T> {
  const keepGoing = options.keepGoing || plan.format === 'specs';
  const done = doneKeys(plan);
  const stages = groupIntoStages(plan, options);
  const isHeld = (key: string): boolean => stuck.has(key) || skipped.has(key);
  const isIdle = ({ key }: T): boolean => !queued.has(key) && !busy.has(key) && !isHeld(key);

  const ready: StartableTask<T>[] = [];
  const blockedBy = new Map<string, string>();
  const wanted = keysOf(stages.flat());
  /** Only a person can bring in a task that is held, or that is optional and was not asked for. */
  const findBlocker = (key: string): string | undefined =>
    done.has(key) || queued.has(key) ? undefined : isHeld(key) || !wanted.has(key) ? key : blockedBy.get(key);

  let ahead: string[] = [];
  let isReached = true;
  let stuckEarlier: string | undefined;
  for (const stage of stages) {
    for (const task of sortByDependencies(stage).filter(isIdle)) {
      const blocker = task.dependsOn.map(findBlocker).find(Boolean) ?? stuckEarlier;
      if (blocker) blockedBy.set(task.key, blocker);
    }
    if (!keepGoing) stuckEarlier ??= stage.find(({ key }) => stuck.has(key))?.key;
    if (!isReached) continue;

    const startable = stage.filter(
      (task) => isIdle(task) && task.dependsOn.every((key) => done.has(key) || queued.has(key)),
    );
    if (startable.length > 1 && (options.parallel ?? 1) > 1) sortByChain(startable, stage);
    for (const task of startable) {
      const declared = task.dependsOn.filter((key) => !done.has(key));
      ready.push({ task, needs: declared.length ? [...new Set([...ahead, ...declared])] : ahead });
    }
    isReached = !startable.length && !stuckEarlier && !stage.some(({ key }) => busy.has(key));
    const inQueue = stage.filter(({ key }) => queued.has(key));
    if (inQueue.length) ahead = inQueue.map(({ key }) => key);
  }
  return { ready, blockedBy };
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
  if (!plan.declaresOrder && !options.independent) return tasks.map((task) => [task]);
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
