import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { privateFolder } from '../../lib/files.js';
import { listEntries } from '../path-rules.js';
import { disarmGitDir } from './disarm-git.js';
import { readTextIfThere } from './setup/installs.js';
import { FETCHED, openGit, hasCommit, listCheckedOutSubmodules } from './setup/submodule-list.js';
import { keepWork } from './setup/submodules.js';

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
  const objects = readTextIfThere(join(gitFolder, 'objects/info/alternates'))?.trim();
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

/** Saves under `into` the commits and edits that only a lane's submodules hold. Gives the names of the bundles. */
export async function bundleSubmoduleWork(lane: string, into: string): Promise<string[]> {
  disarmGitDir(join(lane, '.git'));
  if (!existsSync(join(lane, '.git/HEAD'))) return [];
  for (const submodule of await listCheckedOutSubmodules(lane)) await keepWork(submodule);
  const modules = join(lane, '.git/modules');
  const saved = [];
  for (const gitFolder of listGitFolders(modules)) {
    const bundle = `${relative(modules, gitFolder)}.bundle`;
    if (await bundleOwnCommits(gitFolder, join(into, bundle))) saved.push(bundle);
  }
  return saved;
}
