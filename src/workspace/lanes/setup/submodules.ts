import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join, posix, relative } from 'node:path';
import { STAND_IN_IDENTITY, type Git } from '../../git/git.js';
import { readIfThere } from '../../../lib/files.js';
import { isDependencyPath, isSecretPath, isWithin } from '../../path-rules.js';
import type { LanePaths } from './paths.js';
import { FETCHED, openGit, hasCommit, readHead, KEPT, listSubmodules, topLevel } from './submodule-list.js';
import type { Level, Submodule } from './submodule-list.js';

const FETCH = ['fetch', '-q', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];

/** Nothing else works in the lane meanwhile, so a lock was left by a kill. */
async function unlock(gitFolder: string): Promise<void> {
  for (const name of ['index.lock', 'HEAD.lock', 'config.lock']) await rm(join(gitFolder, name), { force: true });
}

/** Puts a submodule's HEAD, with its uncommitted edits on top, under a ref. False if it is just `expected`. */
export async function keepWork({ gitFolder, workTree }: Level, expected?: string): Promise<boolean> {
  const git = openGit(gitFolder, workTree).with({ config: STAND_IN_IDENTITY });
  await unlock(gitFolder);
  const head = await readHead(git);
  if (!head) return true;
  const status = await git.list(['status', '--porcelain', '-z', '-uall', '--no-renames', '--ignore-submodules=dirty']);
  const isWork = (entry: string): boolean =>
    !entry.startsWith('??') ||
    !(isDependencyPath(entry.slice(3)) || isSecretPath(entry.slice(3)) || entry.endsWith('/'));
  const edited = status.filter(isWork).map((entry) => entry.slice(3));
  if (!edited.length && head === expected) return false;
  let commit = head;
  if (edited.length) {
    await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], `${edited.join('\0')}\0`);
    const tree = await git.run(['write-tree']);
    commit = await git.run(['commit-tree', '--no-gpg-sign', '-p', head, '-m', 'Edits that were not committed', tree]);
  }
  await git.run(['update-ref', `${KEPT}/${commit}`, commit]);
  return true;
}

/** Makes the submodule a repository that borrows the user's objects, or mends one that a kill left half made. */
async function prepare(parent: Git, { gitFolder, workTree, source }: Submodule): Promise<Git> {
  const git = openGit(gitFolder, workTree);
  await mkdir(workTree, { recursive: true });
  await unlock(gitFolder);
  if (!existsSync(join(workTree, '.git'))) {
    await mkdir(gitFolder, { recursive: true });
    await git.run(['init', '-q', '--template=']);
    for (const key of Object.keys(STAND_IN_IDENTITY)) {
      const { ok, stdout } = await parent.try(['config', key]);
      if (ok) await git.run(['config', key, stdout]);
    }
    // A HEAD from an earlier time would make the missing files look like edits.
    const head = await readHead(git);
    if (head) await git.run(['update-ref', `${KEPT}/${head}`, head]);
    await git.run(['symbolic-ref', 'HEAD', 'refs/heads/unborn']);
    await writeFile(join(workTree, '.git'), `gitdir: ${relative(workTree, gitFolder)}\n`);
  }
  if (source && !existsSync(join(gitFolder, 'objects/info/alternates'))) {
    const shallow = readIfThere(join(source, 'shallow'));
    if (shallow) await writeFile(join(gitFolder, 'shallow'), shallow);
    await writeFile(join(gitFolder, 'objects/info/alternates'), `${join(source, 'objects')}\n`);
  }
  for (const remote of (await git.run(['remote'])).split('\n').filter(Boolean))
    await git.run(['config', '--remove-section', `remote.${remote}`]);
  return git;
}

async function resolveUrl(parent: Level, url: string): Promise<string> {
  if (!/^\.\.?\//.test(url) || !parent.source) return url;
  const { stdout } = await openGit(parent.source).try(['config', 'remote.origin.url']);
  const [, host = '', path = ''] = /^(\w+:\/\/[^/]*|[^/]+:)?(.*)/.exec(stdout) ?? [];
  return `${host}${posix.join(path, url)}`;
}

/** For a commit that the user does not have. Tried once for each, so that being offline does not slow every task. */
async function download(git: Git, parent: Level, { gitFolder, commit, url }: Submodule): Promise<boolean> {
  const tried = join(gitFolder, 'ralph-unreachable');
  if (!url || readIfThere(tried)?.toString() === commit) return false;
  // The address comes from a file that agents can edit, so it gets only the transports that git allows submodules.
  const careful = git.with({ env: { GIT_PROTOCOL_FROM_USER: '0' } });
  const { ok } = await careful.try([...FETCH, '--', await resolveUrl(parent, url), `${commit}:${FETCHED}/${commit}`]);
  if (!ok) await writeFile(tried, commit);
  return ok;
}

async function syncLevel(parent: Level): Promise<void> {
  const parentGit = openGit(parent.gitFolder, parent.workTree);
  for (const submodule of await listSubmodules(parent)) {
    const { name, commit, workTree, source } = submodule;
    const git = await prepare(parentGit, submodule);
    const isStale = await keepWork(submodule, commit);
    if (isStale && !(await hasCommit(git, commit)) && !(await download(git, parent, submodule))) {
      if (source)
        throw new Error(
          `The submodule ${name} lacks the commit ${commit}. Run \`git submodule update\` in your checkout.`,
        );
      // The user does without it too.
      if (!(await readHead(git))) await rm(join(workTree, '.git'), { recursive: true });
      continue;
    }
    if (isStale) await git.run(['checkout', '-q', '--force', '--detach', '--no-recurse-submodules', commit]);
    await parentGit.run(['config', `submodule.${name}.active`, 'true']);
    await syncLevel(submodule);
  }
}

/** Gives each submodule exactly the files that the lane's index records. Work that this displaces is kept under a ref. */
export const syncSubmodules = ({ checkout, lane }: LanePaths): Promise<void> => syncLevel(topLevel(checkout, lane));

async function shareLevel(parent: Level, isWanted: (workTree: string) => boolean): Promise<void> {
  for (const submodule of await listSubmodules(parent)) {
    const { gitFolder, workTree, source } = submodule;
    if (!source || !isWanted(workTree) || !existsSync(join(workTree, '.git'))) continue;
    const head = await readHead(openGit(gitFolder));
    const theirs = openGit(source).with({ config: { 'protocol.file.allow': 'always' } });
    if (head) await theirs.run([...FETCH, '--', gitFolder, `+HEAD:${KEPT}/${head}`]);
    await shareLevel(submodule, isWanted);
  }
}

/** Gives the user's submodules at `paths`, and so every other lane, the commits that this lane's are at. */
export const shareSubmoduleCommits = ({ checkout, lane }: LanePaths, paths: string[]): Promise<void> =>
  shareLevel(topLevel(checkout, lane), (workTree) => paths.some((path) => isWithin(join(lane, path), workTree)));
