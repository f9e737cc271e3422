// Hooks such as lint-staged run a tool only for staged files of its type, so a trial commit needs some to stage.
import { extname } from 'node:path';
import type { Repository } from '../../workspace/git/repository.js';

const RECENT_COMMITS = 50;
const MOST_SAMPLES = 20;

/** A commit on `base` that lacks the latest file of each type. On it, the files of `base` stage those as new. */
export async function commitWithoutSamples(repository: Repository, base: string): Promise<string> {
  const options = ['-z', '--format=', '--name-only', '--no-renames', '--no-show-signature', '--diff-filter=AM'];
  const recent = await repository.git.list(['log', `-${RECENT_COMMITS}`, ...options, base, '--']);
  const samples = new Map<string, string>();
  for (const path of recent) {
    const type = extname(path);
    if (type && !samples.has(type) && (await repository.resolve(`${base}:${path}`))) samples.set(type, path);
    if (samples.size === MOST_SAMPLES) break;
  }
  // Mode 0 removes a path. Unlike `--force-remove`, it needs no working copy, which a fleet's worker lacks.
  const removals = [...samples.values()].map((path) => `0 ${'0'.repeat(base.length)}\t${path}\0`).join('');
  const tree = await repository.buildTree(base, (git) => git.run(['update-index', '-z', '--index-info'], removals));
  return repository.commitTree(tree, base, 'chore: prepare a trial commit');
}
