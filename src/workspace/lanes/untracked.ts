// The files in a working copy that its index does not hold.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Git } from '../git/git.js';
import { isWithin, joinPath } from '../path-rules.js';
import { listCheckedOutSubmodules, openGit } from './setup/submodule-list.js';

/** The line of a gitignore file that matches this path alone. */
export const exactPattern = (path: string): string => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`;

/** Lists a folder in place of its contents. `flags` are those of `git ls-files`. */
export async function listUntracked(git: Git, flags: string[] = []): Promise<string[]> {
  const paths = await git.list(['ls-files', '-z', '--others', '--directory', ...flags]);
  // A folder that merely holds ignored files is listed just before them.
  return paths
    .filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path)))
    .map((path) => path.replace(/\/$/, ''));
}

/** Git for the lane and for each submodule in it, with the folder that it covers. */
async function openRepositories(git: Git): Promise<{ git: Git; folder: string }[]> {
  const submodules = (await listCheckedOutSubmodules(git.cwd)).map(({ gitFolder, workTree }) => ({
    git: openGit(gitFolder, workTree),
    folder: relative(git.cwd, workTree),
  }));
  return [{ git, folder: '' }, ...submodules];
}

const excludeFlags = (folder: string, patterns: string[]): string[] => {
  const prefix = folder && exactPattern(folder);
  return patterns.filter((each) => isWithin(prefix, each)).map((each) => `--exclude=${each.slice(prefix.length)}`);
};

/** As `listUntracked`, through a lane's submodules too. What `except` matches is left out. */
export async function listUntrackedInLane(lane: Git, flags: string[], except: string[] = []): Promise<string[]> {
  const lists = (await openRepositories(lane)).map(async ({ git, folder }) =>
    (await listUntracked(git, [...flags, ...excludeFlags(folder, except)])).map((path) => joinPath(folder, path)),
  );
  return (await Promise.all(lists)).flat();
}

/**
 * Removes all that is untracked, ignored or not, but for caches and what the patterns match. False if that was nothing,
 * or only whole folders.
 */
export async function removeUntracked(lane: Git, except: string[]): Promise<boolean> {
  let hasRemovedFile = false;
  for (const { git, folder } of await openRepositories(lane)) {
    const clean = (flags: string, caches: string[] = []): Promise<string> =>
      git.run(['clean', flags, ...excludeFlags(folder, [...except, ...caches])]);
    // Most lanes hold nothing untracked, and few hold a cache.
    const found = await clean('-nffdx');
    const caches = /target|\.gradle/.test(found) ? await listCachePatterns(lane) : [];
    const removed = found ? (await clean('-ffdx', caches)).split('\n') : [];
    if (removed.some((line) => line && !line.endsWith('/'))) hasRemovedFile = true;
  }
  return hasRemovedFile;
}

/**
 * Patterns for the caches in a lane whose tools check each entry against its sources before they use it. Finished
 * programs are not among them. Go keeps its cache in the home folder.
 */
async function listCachePatterns(lane: Git): Promise<string[]> {
  const globs = ['*Cargo.toml', '*settings.gradle', '*settings.gradle.kts'];
  const manifests = await lane.with({ env: { GIT_LITERAL_PATHSPECS: '0' } }).list(['ls-files', '-z', '--', ...globs]);
  return manifests.flatMap((manifest) => {
    const isCargo = basename(manifest) === 'Cargo.toml';
    const cache = joinPath(dirname(manifest), isCargo ? 'target' : '.gradle');
    if (!existsSync(join(lane.cwd, cache))) return [];
    const parts = isCargo ? ['/CACHEDIR.TAG', '/**/.fingerprint', '/**/build', '/**/deps', '/**/incremental'] : [''];
    return parts.map((part) => exactPattern(cache) + part);
  });
}
