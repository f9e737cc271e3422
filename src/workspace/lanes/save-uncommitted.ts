import { existsSync, lstatSync, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { privateFolder, readIfThere } from '../../lib/files.js';
import { listEntries, isBuildOutput, isDependencyPath, isSecretPath, isWithin } from '../path-rules.js';
import { disarmGitDir } from './disarm-git.js';
import { readText } from './setup/installs.js';
import type { LaneSetup, LanePaths } from './setup/paths.js';
import { FETCHED, openGit, hasCommit, listSubmodules, topLevel, type Level } from './setup/submodule-list.js';
import { keepWork } from './setup/submodules.js';

/** The files at or under `path` that no tool would make again. */
function filesWorthKeeping(lane: string, path: string): string[] {
  const full = join(lane, path);
  const stats = lstatSync(full, { throwIfNoEntry: false });
  if (!stats || isDependencyPath(path) || existsSync(join(full, 'pyvenv.cfg'))) return [];
  if (stats.isFile()) return [path];
  const entries = stats.isDirectory() ? listEntries(full).filter(({ name }) => !isBuildOutput(name)) : [];
  return entries.flatMap(({ name }) => filesWorthKeeping(lane, join(path, name)));
}

/** The files that no commit holds, in a repository and its submodules, whose edits are committed on the way. */
async function uncommittable(level: Level, lane: string): Promise<string[]> {
  const git = openGit(level.gitFolder, level.workTree);
  const others = ['ls-files', '-z', '--others', '--exclude-standard'];
  const [ignored, untracked] = await Promise.all([git.list([...others, '--ignored', '--directory']), git.list(others)]);
  // `build/` is output when git ignores it whole, while a source folder of that name may hold an ignored `.env`.
  const isOutput = (path: string): boolean => isBuildOutput(path) && !isSecretPath(path);
  const paths = [...ignored.filter((path) => !isOutput(path)), ...untracked.filter(isSecretPath)];
  const found = paths.map((path) => relative(lane, join(level.workTree, path)));
  for (const submodule of await listSubmodules(level)) {
    if (!existsSync(join(submodule.workTree, '.git'))) continue;
    await keepWork(submodule);
    found.push(...(await uncommittable(submodule, lane)));
  }
  return found;
}

/** Those of submodules that the lane's commit no longer has, too. */
function listGitFolders(modules: string): string[] {
  return listEntries(modules).flatMap(({ name }) => {
    const path = join(modules, name);
    return existsSync(join(path, 'HEAD')) ? [path, ...listGitFolders(join(path, 'modules'))] : listGitFolders(path);
  });
}

/** False if the repository has no commit that is not also the user's or its remote's. */
async function bundleOwnCommits(gitFolder: string, bundle: string): Promise<boolean> {
  disarmGitDir(gitFolder);
  const git = openGit(gitFolder);
  const objects = readText(join(gitFolder, 'objects/info/alternates'))?.trim();
  const theirs = objects && existsSync(objects) ? openGit(dirname(objects)) : undefined;
  const known = [`--glob=${FETCHED}`, '--remotes'];
  for (const tip of new Set((await git.run(['rev-parse', '--all'])).split('\n').filter(Boolean)))
    if (theirs && (await hasCommit(theirs, tip))) known.push(tip);
  const range = ['--all', '--not', ...known, ...(theirs ? ['--alternate-refs'] : [])];
  if (!(await git.run(['rev-list', '-1', ...range]))) return false;
  privateFolder(dirname(bundle));
  await git.run(['bundle', 'create', '-q', bundle, ...range]);
  return true;
}

/** Saves under `into` what exists only in the lane. Gives the paths that it wrote, relative to `into`. */
export async function saveUncommitted(
  { checkout, lane }: LanePaths,
  { copied }: LaneSetup,
  into: string,
): Promise<string[]> {
  disarmGitDir(join(lane, '.git'));
  if (!existsSync(join(lane, '.git/HEAD'))) return [];
  const isTheirs = (path: string): boolean => {
    const theirs = checkout && statSync(join(checkout, path), { throwIfNoEntry: false });
    if (!theirs || theirs.size !== statSync(join(lane, path)).size) return false;
    return readIfThere(join(checkout, path))?.equals(readIfThere(join(lane, path)) ?? Buffer.of()) === true;
  };
  const packages = copied.filter((path) => /(^|\/)(vendor|deps|Pods|\.yarn\/cache|\.pnp\..*)$/.test(path));
  const candidates = [...(await uncommittable(topLevel(checkout, lane), lane)), ...copied];
  const files = candidates
    .filter((path) => !packages.some((folder) => isWithin(folder, path)))
    .flatMap((path) => filesWorthKeeping(lane, path));
  const saved = [...new Set(files)].filter((path) => !isTheirs(path)).sort();
  for (const path of saved) await cp(join(lane, path), join(privateFolder(into), path));

  const modules = join(lane, '.git/modules');
  for (const gitFolder of listGitFolders(modules)) {
    const bundle = `${relative(modules, gitFolder)}.bundle`;
    if (await bundleOwnCommits(gitFolder, join(into, bundle))) saved.push(bundle);
  }
  return saved;
}
