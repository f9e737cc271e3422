// A commit with a second parent tells git that it has all of that branch's work, and no later merge brings back what it
// lacks. So an agent's files are compared with what git would have merged.
import { listSome } from '../../lib/lists.js';
import { isPlanFile } from '../../plan/formats/file-names.js';
import type { AttemptFailure, ReviewFlag, Work } from '../../run/event-parts.js';
import { findMerge } from '../../run/merges.js';
import { getRecord } from '../../run/run-state.js';
import { rebaseChange } from '../../workspace/git/rebase-change.js';
import { mergeCommits, type MergedFiles } from '../../workspace/git/trees.js';
import type { Snapshot } from '../../workspace/lanes/snapshot.js';
import type { Needs } from '../services.js';
import { closedPaths, describeClosedPaths } from './closed-paths.js';

type ReviewNeeds = Needs<'stored' | 'repository' | 'recorder' | 'plans' | 'readSettings'>;

export interface MergeReview {
  /** The further parents of the task's commit. */
  merged: string[];
  failure?: AttemptFailure;
  flags: ReviewFlag[];
}

/** The files of which the agent has kept nothing that one side changed. */
interface Losses {
  theirs: string[];
  ours: string[];
  /** Nothing of the other branch is left. */
  isTotal: boolean;
}

const PATHS_NAMED = 20;

export async function reviewMerges(run: ReviewNeeds, key: string, snapshot: Snapshot): Promise<MergeReview> {
  const { state } = run.recorder;
  const merge = findMerge(state, key);
  const review: MergeReview = { merged: [], flags: [] };
  // The files of an earlier attempt's merge are still in the lane, though its commits are not.
  for (const head of new Set([...(getRecord(state, key).work?.merged ?? []), ...snapshot.merged])) {
    const byGit = await mergeByGit(run, key, snapshot.base, head);
    const losses = byGit && (await findLosses(run, snapshot, head, byGit));
    const branch = head === merge?.commit ? merge.branch : await nameBranch(run, head);
    if (losses?.isTotal && head !== merge?.commit && !snapshot.merged.includes(head)) {
      review.flags.push({ kind: 'merge', detail: `an earlier attempt's merge of ${branch} was taken back` });
      continue;
    }
    review.merged.push(head);
    if (!losses) continue;
    review.failure ??= refuseLosses(run, snapshot, branch, byGit, losses);
    review.flags.push(
      ...flagLosses(`the changes of ${branch}`, losses.theirs),
      ...flagLosses("the run's changes", losses.ours),
    );
  }
  return review;
}

/** What git had merged before any agent, if the work is a merge. The other branch's changes are not the agent's. */
export async function findMergedFiles(
  run: Needs<'repository' | 'recorder'>,
  key: string,
  { base, merged: [head] = [] }: Pick<Work, 'base' | 'merged'>,
): Promise<string | undefined> {
  return head && (await mergeByGit(run, key, base, head))?.files;
}

/** Undefined for a branch with no history in common, such as a subtree, whose files may go anywhere. */
async function mergeByGit(
  { repository, recorder }: Needs<'repository' | 'recorder'>,
  key: string,
  base: string,
  head: string,
): Promise<MergedFiles | undefined> {
  if (!(await repository.git.try(['merge-base', base, head])).ok) return undefined;
  const merged = await mergeCommits(repository, base, head);
  const merge = findMerge(recorder.state, key);
  if (head !== merge?.commit) return merged;
  // The loop has settled the plan's files in a way of its own.
  return { ...merged, files: (await rebaseChange(repository, merge.byGit, base)).files };
}

async function findLosses(
  { repository, plans, stored }: ReviewNeeds,
  { base, commit, changed }: Snapshot,
  head: string,
  { files, conflicts }: MergedFiles,
): Promise<Losses> {
  const plan = await plans.readAt(base);
  const isWork = (path: string): boolean => path !== stored.manifest.planPaths.progress && !isPlanFile(plan, path);
  const listChangesSince = async (side: string): Promise<string[]> =>
    [...new Set([...(await repository.changedPaths(side, files)), ...conflicts])].filter(isWork);
  const [fromTheirs, fromOurs, unlikeHead, renamed] = await Promise.all([
    listChangesSince(base),
    listChangesSince(head),
    repository.changedPaths(head, commit),
    repository.git.list(['diff-tree', '-r', '-z', '-M', '--diff-filter=R', '--name-status', files, commit]),
  ]);
  const findGone = (paths: string[], kept: Set<string>): string[] => paths.filter((path) => !kept.has(path));
  // A rename is listed as its likeness, its old path and its new one.
  const moved = renamed.filter((_, at) => at % 3 === 1);
  const theirs = findGone(fromTheirs, new Set([...changed, ...moved]));
  const ours = findGone(fromOurs, new Set([...unlikeHead, ...moved]));
  return { theirs, ours, isTotal: theirs.length > 0 && theirs.length === fromTheirs.length };
}

/** To take one side of a conflict may be right, and a reviewer judges it. Only a person may discard anything else. */
function refuseLosses(
  { stored, readSettings }: ReviewNeeds,
  { changed }: Snapshot,
  branch: string,
  { files, conflicts }: MergedFiles,
  { theirs }: Losses,
): AttemptFailure | undefined {
  const closed = theirs.filter(closedPaths(stored.manifest, readSettings().protect));
  if (closed.length)
    return { cause: 'stuck', message: `${branch} changes ${describeClosedPaths(stored.manifest, branch, closed)}` };
  const discarded = theirs.filter((path) => !changed.length || !conflicts.includes(path));
  if (!discarded.length) return undefined;
  const message = `It discarded the changes of ${branch} in ${listSome(discarded, PATHS_NAMED)}. A merge has to keep them. \`git restore --source=${files.slice(0, 12)} FILE\` gives a file back as git had merged it.`;
  return { cause: 'guard', message };
}

const flagLosses = (whose: string, paths: string[]): ReviewFlag[] =>
  paths.length ? [{ kind: 'merge', detail: `${whose} are gone from ${listSome(paths, PATHS_NAMED)}` }] : [];

const nameBranch = ({ repository }: ReviewNeeds, commit: string): Promise<string> =>
  repository.git.run(['name-rev', '--name-only', '--always', '--no-undefined', '--exclude=refs/ralph*', commit]);
