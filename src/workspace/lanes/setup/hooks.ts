import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { readIfThere } from '../../../lib/files.js';
import { Git } from '../../git/git.js';
import { isWithin, listEntries } from '../../path-rules.js';

export interface Hooks {
  /** What a lane's core.hooksPath must be. Lefthook refuses to install itself where there is one. */
  hooksPath?: string;
  /** The folder that becomes a lane's `.git/hooks`. */
  source?: string;
  /** What the hooks need in the work tree that git does not track. */
  paths: string[];
}

async function configuredPath(git: Git): Promise<string | undefined> {
  // The last value is the one by which `Git` switches hooks off.
  const values = await git.run(['config', '-z', '--type=path', '--get-all', 'core.hooksPath']);
  return values.split('\0').at(-3);
}

/** What makes the checkout's hooks a lane's. `untracked` is all that the checkout's git does not track. */
export async function findHooks(checkout: string, commonDir: string, untracked: string[]): Promise<Hooks> {
  const configured = await configuredPath(new Git(checkout));
  const source = configured ? resolve(checkout, configured) : join(commonDir, 'hooks');

  if (isWithin(commonDir, source)) {
    const hasHooks = listEntries(source).some(({ name }) => !name.endsWith('.sample'));
    return { hooksPath: configured && '.git/hooks', source: hasHooks ? source : undefined, paths: [] };
  }
  if (!isWithin(checkout, source)) return { hooksPath: source, paths: [] };

  const hooksPath = relative(checkout, source) || '.';
  // Husky's `_` holds only launchers for the hooks beside it.
  const home = basename(hooksPath) === '_' ? dirname(hooksPath) : hooksPath;
  const isUntracked = untracked.some((path) => isWithin(path, home));
  return { hooksPath, paths: isUntracked ? [home] : untracked.filter((path) => isWithin(home, path)) };
}

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** Whether `git commit` in the lane at `root` would run a hook, from a file or from git's settings. */
export async function hasCommitHooks(root: string): Promise<boolean> {
  const settings = await readHookSettings(root);
  const folder = settings.findLast(([key]) => key === 'core.hookspath')?.[1] ?? '.git/hooks';
  return COMMIT_HOOKS.some(
    (hook) => existsSync(resolve(root, folder, hook)) || settings.some(([, event]) => event === hook),
  );
}

async function readHookSettings(root: string): Promise<string[][]> {
  const file = join(root, '.git/config');
  if (!/hook/i.test(readIfThere(file)?.toString() ?? '')) return [];
  const query = ['config', '-z', '--file', file, '--get-regexp', '^core\\.hookspath$|^hook\\..+\\.event$'];
  return (await new Git(dirname(root)).try(query)).stdout.split('\0').map((setting) => setting.split('\n'));
}
