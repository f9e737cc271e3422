// What a run would take if the loop itself took no time. Written apart from the loop, so as not to share its faults.
import { sum } from './figures.js';
import type { Input, RaceTask } from './inputs.js';

/**
 * The loop's rules with no failure: a task starts once a lane is free and its dependencies' agents have ended, by
 * priority and then by the longest chain behind it. Checks run beside the agents, so only the last one adds time.
 */
export function idealSeconds({ tasks, lanes, checkSeconds }: Input): number {
  const behind = longestPaths(tasks, () => 1);
  const waiting = tasks.toSorted((a, b) => a.priority - b.priority || (behind.get(b) ?? 0) - (behind.get(a) ?? 0));
  const ends = new Map<string, number>();
  let now = 0;
  const isReady = ({ dependsOn }: RaceTask): boolean => dependsOn.every((id) => (ends.get(id) ?? Infinity) <= now);
  while (waiting.length) {
    const running = [...ends.values()].filter((end) => end > now);
    const next = running.length < lanes ? waiting.find(isReady) : undefined;
    if (next) {
      ends.set(next.id, now + next.seconds);
      waiting.splice(waiting.indexOf(next), 1);
    } else now = Math.min(...running);
  }
  return Math.max(...ends.values()) + checkSeconds;
}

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
