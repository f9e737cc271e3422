import type { Task } from './types.js';

export function groupBy<K, T>(items: T[], keysOf: (item: T) => K[]): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

/**
 * Each task after its dependencies, and otherwise as early as in `tasks`. A dependency that `isMet` is not waited for.
 * Tasks that can never start are left out.
 */
export function inDependencyOrder<T extends Pick<Task, 'key' | 'dependsOn'>>(
  tasks: T[],
  isMet: (key: string) => boolean = () => false,
): T[] {
  const nodes = tasks.map((task, rank) => ({ task, rank, waits: task.dependsOn.filter((key) => !isMet(key)).length }));
  const dependents = groupBy(nodes, (node) => node.task.dependsOn);
  const free = nodes.filter((node) => !node.waits).reverse();
  const order: T[] = [];
  for (let node = free.pop(); node; node = free.pop()) {
    order.push(node.task);
    for (const next of dependents.get(node.task.key) ?? []) {
      if (--next.waits === 0) free.splice(free.findLastIndex(({ rank }) => rank > next.rank) + 1, 0, next);
    }
  }
  return order;
}

/** For each key, the number of tasks on the longest path that waits for it. `order` has dependencies first. */
export function chainsBehind(order: Pick<Task, 'key' | 'dependsOn'>[]): Map<string, number> {
  const lengths = new Map<string, number>();
  for (const task of order.toReversed()) {
    const length = (lengths.get(task.key) ?? 0) + 1;
    for (const key of task.dependsOn) lengths.set(key, Math.max(lengths.get(key) ?? 0, length));
  }
  return lengths;
}

/** The most tasks that start together when each takes equally long. `order` has dependencies first. */
export function widestWave(order: Task[]): number {
  const waves = new Map<string, number>();
  for (const task of order) {
    waves.set(task.key, 1 + task.dependsOn.reduce((last, key) => Math.max(last, waves.get(key) ?? 0), 0));
  }
  return Math.max(0, ...Array.from(groupBy([...waves.values()], (wave) => [wave]).values(), (wave) => wave.length));
}
