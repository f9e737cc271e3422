import { dirname, basename } from 'node:path';
import { loadPlan } from '../../src/plan/load.js';
import type { Plan, PlanFiles } from '../../src/plan/types.js';
import type { Files } from '../support/folders.js';

export function inMemory(files: Files): PlanFiles {
  return {
    async read(path) {
      const content = files[path];
      if (content === undefined || Buffer.isBuffer(content)) return content;
      return Buffer.from(typeof content === 'string' ? content : JSON.stringify(content, null, 2));
    },
    async list(path) {
      const names = Object.keys(files).filter((file) => dirname(file) === path);
      return names.length ? names.map((name) => basename(name)) : undefined;
    },
  };
}

export const load = (content: Files[string], path = 'prd.json'): Promise<Plan> =>
  loadPlan(path, inMemory({ [path]: content }));

/** The bytes of a plan that keeps its ticks in one file. */
export const recordOf = (plan: Plan): Buffer => [...plan.records.values()][0]!;

/** The plan's text after ticking the tasks at these positions, from 0. */
export async function ticked(content: string, path: string, ...positions: number[]): Promise<string> {
  const plan = await load(content, path);
  return recordOf(positions.reduce((current, at) => current.tick(plan.tasks[at]!.key), plan)).toString();
}
