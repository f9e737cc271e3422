import { inDependencyOrder } from './graph.js';
import type { Task } from './types.js';

/** Gives each task a stage that puts its phase first, and its parallel group second. */
export function stageByPhase(tasks: Task[]): Task[] {
  if (tasks.every((task) => task.phase === undefined)) return tasks;
  const staged = tasks.map((task) => ({ ...task, phase: task.phase ?? 0 }));
  const byKey = new Map(staged.map((task) => [task.key, task]));
  // A task that an earlier phase depends on joins that phase, which could otherwise never end.
  for (const { dependsOn, phase } of inDependencyOrder(staged).reverse()) {
    for (const needed of dependsOn.flatMap((key) => byKey.get(key) ?? [])) needed.phase = Math.min(needed.phase, phase);
  }
  const groups = [...new Set(tasks.map((task) => task.stage ?? 0))].sort((a, b) => a - b);
  const ranks = new Map(groups.map((group, rank) => [group, rank]));
  return staged.map((task) => ({ ...task, stage: task.phase * groups.length + (ranks.get(task.stage ?? 0) ?? 0) }));
}
