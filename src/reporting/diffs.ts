import { listGitPaths } from '../run/run-file.js';
import type { StoredRun } from '../run/store.js';
import { Git } from '../workspace/git/git.js';
import { readWithSimpleGit } from '../workspace/git/plain-reads.js';

const DIFF_LINES = 400;

/** The pathspec of a task's own work: all but its tick and its progress entry. */
export function workPaths({ manifest: { planPaths } }: StoredRun): string[] {
  const bookkeeping = listGitPaths([planPaths.plan, planPaths.progress]);
  return ['--', '.', ...bookkeeping.map((path) => `:(exclude,literal)${path}`)];
}

/** A git that understands the pathspec of `workPaths`. */
export const gitForDiffs = ({ manifest }: StoredRun): Git =>
  new Git(manifest.root, { env: { GIT_LITERAL_PATHSPECS: '0' } });

/** Makes `git log` show each commit on its standard input against its first parent, whatever the user's settings. */
export const LOG_EACH_COMMIT = [
  ...['log', '--no-walk=unsorted', '--sparse', '--ignore-missing', '--stdin'],
  ...['--diff-merges=first-parent', '--no-show-signature', '--no-color', '--no-ext-diff', '--no-textconv'],
];

/** What a candidate changes, cut to what a person would read in a terminal. */
export async function readDiff(run: StoredRun, commit: string): Promise<string[]> {
  const git = gitForDiffs(run);
  const show = ['show', '--format=', '--no-color', '--no-ext-diff', '--no-textconv', commit];
  const stat = await git.try([...show, '--stat=72', '--stat-count=40', ...workPaths(run)]);
  const hint = `See all of it with: git show ${commit}`;
  const changed = [...stat.stdout.matchAll(/(\d+) (?:insertion|deletion)s?\([+-]\)/g)];
  const summary = stat.stdout.split('\n');
  // A huge patch is never read: it would pass through the worker's memory.
  if (!stat.ok || changed.reduce((sum, [, count]) => sum + Number(count), 0) > 50 * DIFF_LINES)
    return [...summary, hint];

  const patch = (await git.try([...show, ...workPaths(run)])).stdout.split('\n');
  return [...summary, ...patch.slice(0, DIFF_LINES), ...(patch.length > DIFF_LINES ? [hint] : [])];
}

export interface DiffSize {
  files: number;
  added: number;
  removed: number;
}

/** What `tip` changes since it parted from `base`. */
export async function measureChange(run: StoredRun, base: string, tip: string): Promise<DiffSize> {
  const words = ['--shortstat', `${base}...${tip}`, ...workPaths(run)];
  const summary = await readWithSimpleGit(run.manifest.root, 'diff', (git) => git.diffSummary(words));
  return { files: summary.changed, added: summary.insertions, removed: summary.deletions };
}
