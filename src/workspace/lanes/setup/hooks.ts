import { basename, dirname, join, relative, resolve } from 'node:path';
import { existsSync } from 'node:fs';
import { Git } from '../../git/git.js';
import { listEntries, isWithin } from '../../path-rules.js';
import { copyForLane, type Roots } from './copy.js';
import { sidecarDir } from './paths.js';

export interface Hooks {
  hooksPath?: string;
  /** What the hooks need in the work tree that git does not track. */
  paths: string[];
}

async function configuredPath(git: Git): Promise<string | undefined> {
  // The last value is the one by which `Git` switches hooks off.
  const values = await git.run(['config', '-z', '--type=path', '--get-all', 'core.hooksPath']);
  return values.split('\0').at(-3);
}

/** Makes the checkout's hooks the lane's. `untracked` is all that the checkout's git does not track. */
export async function provisionHooks(roots: Roots, untracked: string[]): Promise<Hooks> {
  const { checkout, lane } = roots;
  const git = new Git(checkout);
  const [configured, common] = await Promise.all([configuredPath(git), git.run(['rev-parse', '--git-common-dir'])]);
  const gitFolder = resolve(checkout, common);
  const source = configured ? resolve(checkout, configured) : join(gitFolder, 'hooks');

  if (isWithin(gitFolder, source)) {
    if (listEntries(source).every(({ name }) => name.endsWith('.sample'))) return { paths: [] };
    const hooksPath = join(sidecarDir(lane), 'hooks');
    if (!existsSync(hooksPath)) await copyForLane(roots, source, hooksPath);
    return { hooksPath, paths: [] };
  }
  if (!isWithin(checkout, source)) return { hooksPath: source, paths: [] };

  const hooksPath = relative(checkout, source) || '.';
  // Husky's `_` holds only launchers for the hooks beside it.
  const home = basename(hooksPath) === '_' ? dirname(hooksPath) : hooksPath;
  const isUntracked = untracked.some((path) => isWithin(path, home));
  return { hooksPath, paths: isUntracked ? [home] : untracked.filter((path) => isWithin(home, path)) };
}
