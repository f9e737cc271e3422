// What the plan asks of each task.
import { existsSync } from 'node:fs';
import { diskFiles, loadPlan } from '../../plan/load.js';
import type { Plan, Task } from '../../plan/types.js';
import { findPlanCommit } from '../../run/merges.js';
import { getRunFile } from '../../run/run-file.js';
import type { StoredRun } from '../../run/store.js';
import { Repository } from '../../workspace/git/repository.js';

export interface Description {
  text: string;
  criteria: string[];
  /** Where it is written, as `file:line`. */
  place: string;
}

const LIST_MARK = /^\s*(?:[-*+]|\d+[.)])?\s*(?:\[[ xX]\]\s*)?/;
const HEADING = /^\s*(#+ .*|\*\*[^*]+\*\*:?|[\w ]{1,40}:)\s*$/;

/** By key. Empty if the plan can no longer be read. */
export async function readDescriptions(run: StoredRun): Promise<Map<string, Description>> {
  const plan = await readPlan(run).catch(() => undefined);
  return new Map(plan?.tasks.map((task) => [task.key, describeTask(task)]));
}

async function readPlan({ manifest, journal: { state } }: StoredRun): Promise<Plan | undefined> {
  const { root, planPaths, base, reading } = manifest;
  if (!getRunFile(planPaths.plan).pathInGit) return loadPlan(planPaths.plan, diskFiles, reading);
  if (!existsSync(root)) return undefined;
  const repository = await Repository.open(root);
  const readAt = (commit = base): Promise<Plan> =>
    loadPlan(planPaths.plan, repository.files(findPlanCommit(state, commit)), reading);
  try {
    // An edit may have broken the plan at the tip.
    return await readAt(state.tip).catch(() => readAt(state.landings.at(-1)?.commit));
  } finally {
    repository.close();
  }
}

/** A task's text holds its criteria too. They are listed apart, so they leave it, with the heading that they had. */
function describeTask({ text, criteria, file, line }: Task): Description {
  const isCriterion = (written = ''): boolean => criteria.includes(written.replace(LIST_MARK, '').trim());
  const lines = text.split('\n');
  const nextAfter = (index: number): string | undefined => lines.find((later, at) => at > index && later.trim());
  const rest = lines.filter(
    (written, index) => !isCriterion(written) && !(HEADING.test(written) && isCriterion(nextAfter(index))),
  );
  return { text: rest.join('\n').trim(), criteria, place: `${file}:${line}` };
}
