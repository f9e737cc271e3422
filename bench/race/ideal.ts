// What a run would take if the loop itself took no time. Written apart from the loop, so as not to share its faults.
import { sum } from './figures.js';
import { SHARE_TO_NOTICE, type Input, type RaceTask } from './inputs.js';

/**
 * The loop's rules with no failure: a task starts once a lane is free and its dependencies' agents have ended, by
 * priority and then by the longest chain behind it. Checks run beside the agents, so only the last one adds time.
 * With a hidden order, tasks start by their place and by a guess that is known at once. One that has started too
 * early says so, waits, and takes its whole time again.
 */
export function idealSeconds({ tasks, lanes, checkSeconds, hiddenOrder }: Input): number {
  const behind = longestPaths(tasks, () => 1);
  const byRank = hiddenOrder
    ? tasks
    : tasks.toSorted((a, b) => a.priority - b.priority || (behind.get(b) ?? 0) - (behind.get(a) ?? 0));
  const awaited = new Map(tasks.map((task) => [task, (hiddenOrder && task.guessed) ?? task.dependsOn]));
  const running = new Map<RaceTask, { end: number; missing: string[] }>();
  const done = new Set<string>();
  let now = 0;
  while (done.size < tasks.length) {
    for (const task of byRank) {
      const isReady = !done.has(task.id) && !running.has(task) && awaited.get(task)?.every((id) => done.has(id));
      if (!isReady || running.size === lanes) continue;
      const missing = task.dependsOn.filter((id) => !done.has(id));
      running.set(task, { end: now + task.seconds * (missing.length ? SHARE_TO_NOTICE : 1), missing });
    }
    const [task, { end, missing }] = [...running].reduce((first, other) =>
      other[1].end < first[1].end ? other : first,
    );
    now = end;
    running.delete(task);
    if (missing.length) awaited.set(task, missing);
    else done.add(task.id);
  }
  return now + checkSeconds;
}

/** One task after another, with no check and no time between them. */
export const serialSeconds = ({ tasks }: Input): number => sum(tasks.map(({ seconds }) => seconds));

/** No order does better than the longest path, or than every lane always at work, and then one check. */
export function lowerBoundSeconds({ tasks, lanes, checkSeconds }: Input): number {
  const paths = longestPaths(tasks, ({ seconds }) => seconds);
  return Math.max(...paths.values(), sum(tasks.map(({ seconds }) => seconds)) / lanes) + checkSeconds;
}

/** For each task, the length of the longest path that begins with it. */
function longestPaths(tasks: RaceTask[], lengthOf: (task: RaceTask) => number): Map<RaceTask, number> {
  const paths = new Map<RaceTask, number>();
  for (const task of tasks.toReversed()) {
    const onward = [...paths].flatMap(([later, length]) => (later.dependsOn.includes(task.id) ? [length] : []));
    paths.set(task, lengthOf(task) + Math.max(0, ...onward));
  }
  return paths;
}
