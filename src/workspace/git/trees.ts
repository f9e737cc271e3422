import { packageFile } from '../../lib/files.js';
import { GitError } from './errors.js';
import type { Git } from './git.js';
import type { Repository } from './repository.js';

export interface MergedFiles {
  /** Text in conflict comes out with markers. */
  files: string;
  conflicts: string[];
}

/** As the loop merges, which keeps both sides of the files where agents note what they learn. */
export async function mergeCommits({ git }: { git: Git }, ours: string, theirs: string): Promise<MergedFiles> {
  const config = { 'core.attributesFile': packageFile('assets', 'merge.gitattributes') };
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const { stdout, stderr } = await git.with({ config }).try(args);
  const [files, ...conflicts] = stdout.split('\0').filter(Boolean);
  if (!files) throw new GitError(args, stderr);
  return { files, conflicts };
}

export interface TreeEntry {
  mode: string;
  id: string;
  path: string;
}

/** The files at or under `paths`. */
export async function listTreeFiles({ git }: Repository, tree: string, paths: string[]): Promise<TreeEntry[]> {
  const lines = paths.length ? await git.list(['ls-tree', '-r', '-z', tree, '--', ...paths]) : [];
  return lines.map((line) => {
    const [, mode = '', id = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
    return { mode, id, path };
  });
}

export function editTree(
  repository: Repository,
  tree: string,
  { remove = [], add = [] }: { remove?: TreeEntry[]; add?: TreeEntry[] },
): Promise<string> {
  const lines = [...remove.map((entry) => ({ ...entry, mode: '0' })), ...add].map(
    ({ mode, id, path }) => `${mode} ${id}\t${path}\0`,
  );
  return repository.buildTree(tree, (git) => git.run(['update-index', '-z', '--index-info'], lines.join('')));
}

/** `tree`, with `paths` as they are in `from`. */
export async function takePaths(repository: Repository, tree: string, from: string, paths: string[]): Promise<string> {
  const [remove, add] = await Promise.all([tree, from].map((each) => listTreeFiles(repository, each, paths)));
  return editTree(repository, tree, { remove, add });
}
