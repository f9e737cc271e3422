// Merges the base branch's files into the run's. No agent may edit the plan or the progress file, so a conflict in
// those is settled here.
import { shortCommit } from '../../lib/text.js';
import { isPlanFile } from '../../plan/formats/file-names.js';
import { loadPlan } from '../../plan/load.js';
import type { Plan } from '../../plan/types.js';
import type { Merge } from '../../run/event-parts.js';
import { findArchiveCommit } from '../../run/merges.js';
import { listGitPaths } from '../../run/run-file.js';
import { editTree, mergeCommits, takePaths, type MergedFiles } from '../../workspace/git/trees.js';
import type { Needs } from '../services.js';
import { mergeProgress } from '../state/plan-edits.js';
import { listNextPlan, listPlanFiles, staysInPlace } from './archive-plan.js';

type MergeNeeds = Needs<'stored' | 'repository' | 'recorder' | 'plans'>;

/** The run's `tip`, the `head` of the base branch, and the commit at which they `fork`. */
interface Sides extends Pick<Merge, 'key' | 'branch'> {
  tip: string;
  head: string;
  fork: string;
}

export interface MergedBranch extends MergedFiles {
  /** The base has new tasks in a plan that is never archived, and git cannot merge them in. */
  lacksTasks?: boolean;
}

export async function mergeFiles(run: MergeNeeds, given: Omit<Sides, 'fork'>): Promise<MergedBranch> {
  const { repository } = run;
  const { tip, head } = given;
  const sides = { ...given, fork: await repository.git.run(['merge-base', tip, head]) };
  const plan = await run.plans.readAt(tip);
  const archive = await listUnmergedArchive(run, head);
  const merged = await mergeApartFrom(run, sides, archive);
  if (await isPlanIntact(run, plan, head, merged)) return settleProgress(run, sides, merged);

  const planFiles = await Promise.all([tip, head, sides.fork].map((side) => listPlanFiles(run, side, plan)));
  const progress = listGitPaths([run.stored.manifest.planPaths.progress]);
  const rest = await mergeApartFrom(run, sides, [...archive, ...planFiles.flat().map(({ path }) => path), ...progress]);
  const withOwnPlan = await settleProgress(run, sides, { ...rest, conflicts: [...rest.conflicts, ...progress] });
  return keepNextPlan(run, sides, plan, withOwnPlan);
}

/** The folder to which the run has moved its plan, unless the base has that too. */
async function listUnmergedArchive({ recorder, repository }: MergeNeeds, head: string): Promise<string[]> {
  const commit = findArchiveCommit(recorder.state);
  if (!commit || (await repository.isAncestor(commit, head))) return [];
  return recorder.state.merges.flatMap(({ archive, isDropped }) => (archive && !isDropped ? archive : []));
}

/**
 * Leaves `paths` as the run has them, and keeps them out of git's sight. Git takes an archive for a rename, and would
 * carry into it what the other side has written under the old name.
 */
async function mergeApartFrom({ repository }: MergeNeeds, sides: Sides, paths: string[]): Promise<MergedFiles> {
  const { tip, head, fork } = sides;
  if (!paths.length) return mergeCommits(repository, tip, head);
  const ours = await repository.commitTree(await takePaths(repository, tip, fork, paths), tip, 'The work');
  const { files, conflicts } = await mergeCommits(repository, ours, head);
  return { files: await takePaths(repository, files, tip, paths), conflicts };
}

/** Git can merge another plan that looks alike without a conflict, and the run's ticks then land on its tasks. */
async function isPlanIntact(run: MergeNeeds, plan: Plan, head: string, merged: MergedFiles): Promise<boolean> {
  const { planPaths, reading } = run.stored.manifest;
  if (merged.conflicts.some((path) => isPlanFile(plan, path))) return false;
  if (!listGitPaths([planPaths.plan]).length || hasMoved(run, plan)) return true;
  const [result, theirs] = await Promise.all(
    [merged.files, head].map((files) =>
      loadPlan(plan.path, run.repository.files(files), reading).catch(() => undefined),
    ),
  );
  const ours = new Set(plan.tasks.map(({ title }) => title));
  const doneThere = new Set(theirs?.tasks.flatMap(({ title, done }) => (done ? title : [])));
  return Boolean(
    result?.tasks.some(({ title }) => ours.has(title)) &&
    result.tasks.every(({ title, done }) => !done || ours.has(title) || doneThere.has(title)),
  );
}

const hasMoved = ({ recorder }: MergeNeeds, plan: Plan): boolean =>
  Boolean(findArchiveCommit(recorder.state)) && !staysInPlace(plan);

/** For a merge in which the run keeps its own plan. What the base wrote instead is kept, or else named. */
async function keepNextPlan(run: MergeNeeds, sides: Sides, plan: Plan, merged: MergedFiles): Promise<MergedBranch> {
  const { key, branch, head, fork } = sides;
  const next = await listNextPlan(run, plan, head);
  if (next.length && staysInPlace(plan)) return { ...merged, lacksTasks: true };
  if (next.length && hasMoved(run, plan))
    return { ...merged, files: await editTree(run.repository, merged.files, { add: next }) };
  if (next.length)
    run.recorder.noticeOnce(
      `${branch} has other tasks in ${plan.path}. The run keeps its own plan, and \`ralph-temporal merge\` leaves that one on ${branch}.`,
    );
  else
    run.recorder.noticeOnce(
      `${branch} has changed ${plan.path} too, and the two do not merge, so the run keeps its own. \`git diff ${shortCommit(fork)} ${shortCommit(head)} -- ${plan.path}\` shows what is left out.`,
      { droppedFrom: key },
    );
  return merged;
}

/** Keeps the lines of both sides. */
async function settleProgress(run: MergeNeeds, { tip, head, fork }: Sides, merged: MergedFiles): Promise<MergedFiles> {
  const { repository } = run;
  const { progress } = run.stored.manifest.planPaths;
  if (!merged.conflicts.includes(progress)) return merged;
  const conflicts = merged.conflicts.filter((path) => path !== progress);
  const [theirs, before] = await Promise.all([head, fork].map((commit) => repository.files(commit).read(progress)));
  if (!theirs || before?.equals(theirs)) return { ...merged, conflicts };
  const id = await repository.git.run(['hash-object', '-w', '--stdin'], await mergeProgress(run, theirs, fork, tip));
  const files = await editTree(repository, merged.files, { add: [{ mode: '100644', id, path: progress }] });
  return { files, conflicts };
}
