import { UsageError } from '../lib/errors.js';
import { listSome } from '../lib/lists.js';
import { oneLine } from '../lib/text.js';
import { findBaseBranch } from '../run/base-branch.js';
import { findMerge } from '../run/merges.js';
import type { StoredRun } from '../run/store.js';
import { Git } from '../workspace/git/git.js';
import type { Launched } from './backend/backend.js';
import { loadBackend } from './backend/load.js';
import { refreshRun } from './find.js';
import { resumeRun, type ResumeOptions } from './start/resume.js';
import { sendCommand } from './steer.js';

export interface MergeOptions extends ResumeOptions {
  /** The default is the branch that the run began from. */
  base?: string;
}

/** Merges the base branch into the run's, through the checks, and carries the run on. */
export async function syncRun(run: StoredRun, options: MergeOptions = {}): Promise<Launched> {
  await requestMerge(run, { base: options.base, finishes: false });
  return resumeRun(run, options);
}

/** Like `syncRun`, and then archives the plan and moves the base branch to the commit that passed. */
export async function mergeRun(run: StoredRun, options: MergeOptions = {}): Promise<Launched> {
  await requestMerge(run, { base: options.base, finishes: true });
  return resumeRun(run, options);
}

export async function requestMerge(
  run: StoredRun,
  { base, finishes }: { base?: string; finishes: boolean },
): Promise<void> {
  await refreshRun(run);
  const { state } = run.journal;
  const branch = base ?? findBaseBranch(run);
  if (branch === undefined || branch === run.manifest.branch)
    throw new UsageError(`The run works on ${run.manifest.branch}, and knows no other branch. Name one with --base.`);
  await assertRelated(run, branch);

  const open = [...state.tasks.values()].filter(
    ({ key, done, leftOut }) => !done && !leftOut && !findMerge(state, key),
  );
  // This is no mistake in the command, so it exits as a run that is not complete does.
  if (finishes && open.length)
    throw new Error(
      `${branch} was not moved, since these tasks are not done: ${listSome(open.map(({ id }) => oneLine(id, 40)))}. \`ralph-temporal status\` says what they need. To merge without one, take it out of the plan and \`resume\`.`,
    );
  await sendCommand(run, { type: 'merge-requested', branch, finishes });
}

async function assertRelated(run: StoredRun, base: string): Promise<void> {
  const { manifest } = run;
  const git = new Git(manifest.root);
  const refs = await (await loadBackend(manifest)).locateBranches(run, base);
  if (!(await git.try(['show-ref', '--verify', refs[0]])).ok)
    throw new UsageError(`There is no branch "${oneLine(base)}" here. Name one with --base.`);
  if (!(await git.try(['merge-base', ...refs])).ok)
    throw new UsageError(`${manifest.branch} is deleted, or has no history in common with ${base}.`);
}
