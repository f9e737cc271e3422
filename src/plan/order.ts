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

export interface StartableTask {
  task: Task;
  /** Keys of the queued tasks that it directly builds on. */
  needs: string[];
}

/** The open tasks that a run should do, in file order. */
export const wantedTasks = (plan: Plan, { optionalTasks }: OrderOptions = {}): Task[] =>
  plan.tasks.filter((task) => !task.done && (optionalTasks || !task.optional));

/** The tasks that may start now, best first. */
export function readyTasks(plan: Plan, progress: Progress, options: OrderOptions = {}): StartableTask[] {
  const { queued, busy, stuck, skipped } = progress;
  const keepGoing = options.keepGoing || plan.format === 'specs';
  const done = doneKeys(plan);
  const isIdle = ({ key }: Task): boolean => !queued.has(key) && !busy.has(key) && !stuck.has(key) && !skipped.has(key);

  let ahead: string[] = [];
  for (const stage of groupIntoStages(plan, options)) {
    const ready = stage.filter(
      (task) => isIdle(task) && task.dependsOn.every((key) => done.has(key) || queued.has(key)),
    );
    if (ready.length) {
      if (ready.length > 1 && (options.parallel ?? 1) > 1) sortByChain(ready, stage);
      return ready.map((task) => {
        const declared = task.dependsOn.filter((key) => !done.has(key));
        return { task, needs: declared.length ? [...new Set([...ahead, ...declared])] : ahead };
      });
    }
    if (stage.some(({ key }) => busy.has(key) || (stuck.has(key) && !keepGoing))) break;
    const inQueue = stage.filter(({ key }) => queued.has(key));
    if (inQueue.length) ahead = inQueue.map(({ key }) => key);
  }
  return [];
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

function groupIntoStages(plan: Plan, options: OrderOptions): Task[][] {
  const tasks = wantedTasks(plan, options).sort((a, b) => (a.phase ?? 0) - (b.phase ?? 0) || a.priority - b.priority);
  if (!plan.declaresOrder && !options.independent) return tasks.map((task) => [task]);
  return [...groupBy(tasks, (task) => [task.stage ?? task.phase ?? 0])]
    .sort(([a], [b]) => a - b)
    .map(([, stage]) => stage);
}

const keysOf = (tasks: Task[]): Set<string> => new Set(tasks.map(({ key }) => key));
const doneKeys = (plan: Plan): Set<string> => keysOf(plan.tasks.filter((task) => task.done));

/** The longest chain decides when the run ends, so it starts first. */
function sortByChain(ready: Task[], stage: Task[]): void {
  const open = keysOf(stage);
  const behind = chainsBehind(inDependencyOrder(stage, (key) => !open.has(key)));
  ready.sort((a, b) => a.priority - b.priority || (behind.get(b.key) ?? 0) - (behind.get(a.key) ?? 0));
}
