import { oneLine } from '../lib/text.js';
import { groupBy, inDependencyOrder } from './graph.js';
import { planError } from './source.js';
import type { Task } from './types.js';

const refusal = (task: Task, problem: string): Error =>
  planError(task.file, task.line, `task ${oneLine(task.id, 60)} ${problem}`);

/**
 * Turns the names in `dependsOn` into keys. A name is an id or a title.
 * A repeated one means all the others that bear it: those in the task's own phase, or else up to it, if there are any.
 */
export function resolveDependencies(tasks: Task[]): Task[] {
  if (!tasks.some((task) => task.dependsOn.length)) return tasks;
  const byId = groupBy(tasks, (task) => [task.id]);
  const byLooseName = groupBy(tasks, (task) => [task.id.toLowerCase(), task.title.toLowerCase()]);
  const find = (name: string): Task[] | undefined => byId.get(name) ?? byLooseName.get(name.toLowerCase());

  function resolve(task: Task, name: string): Task[] {
    const found = find(name);
    if (found) return found.length > 1 ? nearest(task, found) : found;
    if (name.includes(',')) return name.split(',').flatMap((part) => resolve(task, part.trim()));
    if (/^(none|n\/a|-|)$/i.test(name)) return [];
    throw refusal(
      task,
      `depends on "${oneLine(name, 60)}", which is not in the plan. Correct or remove that dependency.`,
    );
  }

  return tasks.map((task) => ({
    ...task,
    dependsOn: [...new Set(task.dependsOn.flatMap((name) => resolve(task, name)))].map(({ key }) => key),
  }));
}

function nearest(task: Task, namesakes: Task[]): Task[] {
  const others = namesakes.filter((other) => other !== task);
  const beside = others.filter((other) => other.phase === task.phase);
  const earlier = others.filter((other) => (other.phase ?? 0) < (task.phase ?? 0));
  return [beside, earlier].find((found) => found.length) ?? others;
}

/** Refuses a plan in which some task could never start. */
export function validateOrder(tasks: Task[]): void {
  refuseCycle(tasks);
  const byKey = new Map(tasks.map((task) => [task.key, task]));
  for (const task of tasks) {
    const later = task.dependsOn.find((key) => (byKey.get(key)?.stage ?? 0) > (task.stage ?? 0));
    if (later) throw refusal(task, `depends on ${later}, which is in a later parallel group. Move one of the two.`);
  }
}

function refuseCycle(tasks: Task[]): void {
  const byKey = new Map(tasks.map((task) => [task.key, task]));
  for (const task of inDependencyOrder(tasks)) byKey.delete(task.key);
  // Each task that is left waits for another that is left, so following them comes round.
  const trail = new Set<Task>();
  let [task] = byKey.values();
  while (task && !trail.has(task)) {
    trail.add(task);
    task = task.dependsOn.map((key) => byKey.get(key)).find(Boolean);
  }
  if (!task) return;
  const cycle = [...trail, task].slice([...trail].indexOf(task)).map(({ id }) => id);
  throw refusal(
    task,
    `is in a dependency cycle: ${oneLine(cycle.join(' -> '), 200)}. Remove one of these dependencies.`,
  );
}
