import { Git } from '../repo/git.js';
import type { StoredRun } from '../run/store.js';

const DIFF_LINES = 400;

/** What a candidate changes, cut to what a person would read in a terminal. */
export async function diffOf(run: StoredRun, commit: string): Promise<string[]> {
  const git = new Git(run.manifest.root);
  const show = ['show', '--format=', '--no-color', '--no-ext-diff', '--no-textconv', commit];
  const stat = await git.try([...show, '--stat=72', '--stat-count=40']);
  const hint = `See all of it with: git show ${commit}`;
  const changed = [...stat.stdout.matchAll(/(\d+) (?:insertion|deletion)s?\([+-]\)/g)];
  const summary = stat.stdout.split('\n');
  // A huge patch is never read: it would pass through the worker's memory.
  if (!stat.ok || changed.reduce((sum, [, count]) => sum + Number(count), 0) > 50 * DIFF_LINES)
    return [...summary, hint];

  const patch = (await git.try(show)).stdout.split('\n');
  return [...summary, ...patch.slice(0, DIFF_LINES), ...(patch.length > DIFF_LINES ? [hint] : [])];
}
