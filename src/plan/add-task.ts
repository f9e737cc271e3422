import { basename, dirname } from 'node:path';
import { UsageError } from '../lib/errors.js';
import { oneLine } from '../lib/text.js';
import { listAdditions, type NewTask } from './formats/new-task.js';
import { loadPlan } from './load.js';
import type { Plan, PlanFiles } from './types.js';

/**
 * The one file that changes when an open task is added at the plan's end. The result is read back, and is given only
 * if it has one more task and leaves the others as they were. Otherwise this throws a UsageError.
 */
export async function addTask(plan: Plan, files: PlanFiles, task: NewTask): Promise<[path: string, content: Buffer]> {
  for (const [path, content] of await listAdditions(plan, files, { ...task, title: oneLine(task.title) })) {
    const grown = await loadPlan(plan.path, withFile(files, path, content), plan.reading).catch((error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
    });
    if (grown && hasOneMoreTask(plan, grown)) return [path, content];
  }
  throw new UsageError(
    `"${oneLine(task.title, 80)}" cannot be added to ${plan.path} without changing its other tasks. Write it in by hand.`,
  );
}

const withFile = (files: PlanFiles, path: string, content: Buffer): PlanFiles => ({
  read: async (wanted) => (wanted === path ? content : files.read(wanted)),
  list: async (folder) => {
    const names = await files.list(folder);
    return names && folder === dirname(path) ? [...new Set([...names, basename(path)])] : names;
  },
});

function hasOneMoreTask(before: Plan, after: Plan): boolean {
  const describe = ({ key, wording, done, optional }: Plan['tasks'][number]): string =>
    String([key, wording, done, optional]);
  const known = new Set(before.tasks.map(describe));
  const [added, ...more] = after.tasks.filter((task) => !known.has(describe(task)));
  return after.tasks.length === known.size + 1 && !more.length && added?.done === false && !added.optional;
}
