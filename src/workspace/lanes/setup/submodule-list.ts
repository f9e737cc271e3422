import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Git } from '../../git/git.js';
import { isWithin } from '../../path-rules.js';
import { disarmGitDir } from '../disarm-git.js';
import { readTextIfThere } from './installs.js';

/** A repository in the lane, the lane itself or a submodule, and its counterpart on the user's side. */
export interface Level {
  workTree: string;
  gitFolder: string;
  /** Where the user's work tree would be, whether or not it is checked out. */
  theirTree?: string;
  /** The user's git folder, if they have one. */
  source?: string;
}

export interface Submodule extends Level {
  name: string;
  /** The commit that the parent's index records. */
  commit: string;
  url?: string;
}

export const KEPT = 'refs/ralph/kept';
export const FETCHED = 'refs/ralph/fetched';

/** Works whether or not the repository's own work tree exists. */
export const openGit = (gitFolder: string, workTree = gitFolder): Git =>
  new Git(workTree, { env: { GIT_DIR: gitFolder, GIT_WORK_TREE: workTree } });

function findGitFolder(workTree: string): string | undefined {
  const path = join(workTree, '.git');
  const pointer = /^gitdir: (.*)/.exec(readTextIfThere(path) ?? '')?.[1];
  return [pointer ? resolve(workTree, pointer) : path].find((folder) => existsSync(join(folder, 'HEAD')));
}

/** An agent can point a submodule's `.git` anywhere, and the loop must not follow it out of the lane. */
function findOwnGitFolder(parent: Level, workTree: string): string | undefined {
  const folder = findGitFolder(workTree);
  const isOwn = (own: string): boolean => isWithin(realpathSync(own), realpathSync(folder ?? '/'));
  return folder && [parent.workTree, parent.gitFolder].some(isOwn) ? folder : undefined;
}

export const topLevel = (checkout: string | undefined, lane: string): Level => ({
  workTree: lane,
  gitFolder: join(lane, '.git'),
  theirTree: checkout,
  source: checkout && findGitFolder(checkout),
});

export async function listSubmodules(parent: Level): Promise<Submodule[]> {
  if (!existsSync(join(parent.workTree, '.gitmodules'))) return [];
  const git = openGit(parent.gitFolder, parent.workTree);
  const { stdout } = await git.try(['config', '-z', '--file', '.gitmodules', '--list']);
  const settings = new Map(stdout.split('\0').map((entry) => entry.split('\n') as [string, string]));
  const names = new Map<string, string>();
  for (const [key, path] of settings) {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    // Git refuses these too: they would lead out of the repository.
    if (name && path && !/(^|\/)\.\.(\/|$)|^\//.test(`${path}/${name}`)) names.set(path, name);
  }
  if (!names.size) return [];

  return (await git.list(['ls-files', '-z', '--stage', '--', ...names.keys()])).flatMap((entry) => {
    const [, commit, path = ''] = /^160000 (\w+) \d\t(.*)/s.exec(entry) ?? [];
    const name = names.get(path);
    if (!commit || !name) return [];
    const workTree = join(parent.workTree, path);
    const theirTree = parent.theirTree && join(parent.theirTree, path);
    const stored = parent.source && join(parent.source, 'modules', name);
    const source = (theirTree && findGitFolder(theirTree)) ?? (stored && existsSync(stored) ? stored : undefined);
    const gitFolder = findOwnGitFolder(parent, workTree) ?? join(parent.gitFolder, 'modules', name);
    disarmGitDir(gitFolder);
    const url = settings.get(`submodule.${name}.update`) === 'none' ? undefined : settings.get(`submodule.${name}.url`);
    return { name, commit, url, workTree, gitFolder, theirTree, source };
  });
}

export const hasCommit = async (git: Git, commit: string): Promise<boolean> =>
  (await git.try(['cat-file', '-e', `${commit}^{commit}`])).ok;

export async function readHead(git: Git): Promise<string | undefined> {
  return (await git.try(['rev-parse', '-q', '--verify', 'HEAD'])).stdout || undefined;
}

/** A lane's submodules that have files, at any depth. */
export async function listCheckedOutSubmodules(lane: string, parent = topLevel(undefined, lane)): Promise<Submodule[]> {
  const found = [];
  for (const submodule of await listSubmodules(parent))
    if (existsSync(join(submodule.workTree, '.git')))
      found.push(submodule, ...(await listCheckedOutSubmodules(lane, submodule)));
  return found;
}
