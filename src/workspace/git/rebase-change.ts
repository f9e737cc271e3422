import type { Change, Repository } from './repository.js';
import { mergeCommits } from './trees.js';

/** The files that `merge.gitattributes` has git merge by keeping both sides. */
const NOTES = /(^|\/)(AGENTS|CLAUDE)\.md$/;

/** Makes the same change on top of another commit. Text in conflict comes out with markers. */
export async function rebaseChange(
  repository: Repository,
  change: Change,
  onto: string,
): Promise<{ files: string; conflicts: string[] }> {
  const { commit, base } = change;
  if (base === onto) return { files: commit, conflicts: [] };
  if (commit === base) return { files: onto, conflicts: [] };
  // Giving both sides the same parent names the merge base, which git before 2.40 has no flag for.
  const [otherSide, changed] = await Promise.all([
    repository.commitTree(`${onto}^{tree}`, base, 'The branch as it is now'),
    repository.changedPaths(base, commit),
  ]);
  const { files: tree, conflicts } = await mergeCommits(repository, otherSide, commit);

  let files = tree;
  for (const path of changed.filter((path) => NOTES.test(path)))
    files = await dropRevivedLines(repository, path, { base, onto, files });
  return { files, conflicts };
}

/** Keeping both sides also brings back the lines of a candidate that the change was built on and that never landed. */
async function dropRevivedLines(
  repository: Repository,
  path: string,
  trees: Record<'base' | 'onto' | 'files', string>,
): Promise<string> {
  const linesAt = async (tree: string): Promise<string[]> =>
    (await repository.files(tree).read(path))?.toString().split('\n') ?? [];
  const [before, now, merged] = [
    new Set(await linesAt(trees.base)),
    new Set(await linesAt(trees.onto)),
    await linesAt(trees.files),
  ];
  const kept = merged.filter((line) => !line.trim() || !before.has(line) || now.has(line));
  if (kept.length === merged.length || !now.size) return trees.files;
  return repository.buildTree(trees.files, async (git) => {
    const blob = await git.run(['hash-object', '-w', '--stdin'], kept.join('\n'));
    await git.run(['update-index', '--cacheinfo', '100644', blob, path]);
  });
}
