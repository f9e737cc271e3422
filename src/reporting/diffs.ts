import { existsSync } from 'node:fs';
import { isInGit } from '../run/manifest.js';
import { readWithSimpleGit } from '../workspace/git/plain-reads.js';
import type { StoredRun } from '../run/store.js';
import { Git } from '../workspace/git/git.js';

const DIFF_LINES = 400;

/** The pathspec of a task's own work: all but its tick and its progress entry. */
function workPaths({ manifest: { planPaths } }: StoredRun): string[] {
  const bookkeeping = [planPaths.plan, planPaths.progress].filter(isInGit);
  return ['--', '.', ...bookkeeping.map((path) => `:(exclude,literal)${path}`)];
}

/** What a candidate changes, cut to what a person would read in a terminal. */
export async function readDiff(run: StoredRun, commit: string): Promise<string[]> {
  const git = new Git(run.manifest.root, { env: { GIT_LITERAL_PATHSPECS: '0' } });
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

/** By commit. A commit that is gone has no size. */
export async function diffSizes(run: StoredRun, commits: string[]): Promise<Map<string, DiffSize>> {
  const { root } = run.manifest;
  if (!commits.length || !existsSync(root)) return new Map();
  const flags = ['--shortstat', '--no-walk', '--sparse', '--ignore-missing', '--no-show-signature'];
  const words = [...flags, ...commits, ...workPaths(run)];
  // Only the hash is asked for, so no commit message can mislead the parser.
  const options = { format: { hash: '%H' }, ...Object.fromEntries(words.map((word) => [word, null])) };
  const { all } = await readWithSimpleGit(root, 'log', (git) => git.log(options));
  return new Map(
    all.map(({ hash, diff }) => [
      hash,
      { files: diff?.changed ?? 0, added: diff?.insertions ?? 0, removed: diff?.deletions ?? 0 },
    ]),
  );
}
