// How a run's branch stands against the branch that it is to be merged into.
import { existsSync } from 'node:fs';
import { listSome } from '../../lib/lists.js';
import { plural } from '../../lib/text.js';
import { findBaseBranch } from '../../run/base-branch.js';
import type { StoredRun } from '../../run/store.js';
import { Git, listRefs } from '../../workspace/git/git.js';
import { mergeCommits } from '../../workspace/git/trees.js';

export interface Standing {
  base: string;
  /** The commits that were compared. */
  baseCommit: string;
  branchCommit: string;
  ahead: number;
  behind: number;
  /** The files in which a merge would conflict. */
  conflicts: string[];
  /** Commits that the branch gained after the run's tip, and that the run's checks have not seen. */
  laterCommits: number;
}

/** For a run that was started on its own branch, and so names no other. */
const USUAL_BASES = ['main', 'master'];

/** Undefined if there is no base branch, or the repository or the run's commits are gone. */
export async function readStanding(run: StoredRun): Promise<Standing | undefined> {
  const { root, branch } = run.manifest;
  if (!existsSync(root)) return undefined;
  const git = new Git(root);
  const refs = await listRefs(git, 'refs/heads').catch(() => new Map<string, string>());
  const headOf = (name: string): string | undefined => refs.get(`refs/heads/${name}`);
  const known = findBaseBranch(run);
  const base = (known ? [known] : USUAL_BASES).find(headOf);
  const baseCommit = base && headOf(base);
  if (!base || !baseCommit || base === branch) return undefined;

  const tip = run.journal.state.tip ?? run.manifest.base;
  const head = headOf(branch) ?? tip;
  const [unpublished, laterCommits = 0] = (await countCommits(git, tip, head)) ?? [];
  // A branch that only lags will catch up with the tip. One that the user has added to or rewritten is what they would merge.
  const branchCommit = unpublished && !laterCommits ? tip : head;
  const counts = await countCommits(git, baseCommit, branchCommit);
  if (!counts) return undefined;
  const [behind = 0, ahead = 0] = counts;
  const conflicts = ahead && behind ? await listConflicts(git, branchCommit, baseCommit) : [];
  return { base, baseCommit, branchCommit, ahead, behind, conflicts, laterCommits };
}

/** How many commits each has that the other lacks. */
async function countCommits(git: Git, left: string, right: string): Promise<number[] | undefined> {
  const { ok, stdout } = await git.try(['rev-list', '--left-right', '--count', `${left}...${right}`, '--']);
  return ok ? stdout.split('\t').map(Number) : undefined;
}

/** Git refuses to try two histories with nothing in common. */
function listConflicts(git: Git, ours: string, theirs: string): Promise<string[]> {
  return mergeCommits({ git }, ours, theirs).then(
    ({ conflicts }) => conflicts,
    () => [],
  );
}

export function describeStanding(branch: string, { base, ahead, behind, conflicts }: Standing): string {
  if (!ahead) return `${branch} has no commit that ${base} lacks.`;
  const lead = `${branch} is ${plural(ahead, 'commit')} ahead of ${base}`;
  if (!behind) return `${lead}, and not behind it.`;
  const clash = conflicts.length ? `They conflict in ${listSome(conflicts)}.` : 'They merge without a conflict.';
  return `${lead} and ${behind} behind. ${clash}`;
}
