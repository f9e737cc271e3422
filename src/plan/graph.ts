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

/** A task of an issue tracker, which names others by their ids. */
export interface Linked {
  id: string;
  dependsOn: string[];
  parent?: string;
}

/**
 * The dependencies of each id, once a parent waits for its subtasks, and subtasks for what their parent waits for.
 * A link that would close a cycle is not made, as when a subtask is said to need its parent.
 */
export function linkSubtasks(items: Linked[]): Map<string, string[]> {
  const needs = new Map(items.map(({ id, dependsOn }) => [id, [...dependsOn]]));
  const byId = new Map(items.map((item) => [item.id, item]));
  const link = (id: string, needed: string): void => {
    const reached = new Set([needed]);
    for (const each of reached) needs.get(each)?.forEach((next) => reached.add(next));
    if (!reached.has(id) && !needs.get(id)?.includes(needed)) needs.get(id)?.push(needed);
  };
  for (const { id, parent } of items) if (parent) link(parent, id);
  for (const item of items) {
    // A loop over a Set also visits what is added to it.
    const lineage = new Set([item]);
    for (const { parent = '' } of lineage) if (byId.has(parent)) lineage.add(byId.get(parent) as Linked);
    const inherited = [...lineage].slice(1).flatMap(({ dependsOn }) => dependsOn);
    for (const needed of inherited)
      if (!lineage.has(byId.get(byId.get(needed)?.parent ?? '') as Linked)) link(item.id, needed);
  }
  return needs;
}
