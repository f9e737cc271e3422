// What lanes get from the checkout beyond its commits.
import { existsSync, statSync } from 'node:fs';
import { readlink, realpath, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { privateFolder } from '../../../lib/files.js';
import { Git } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { envFiles, listFolderAndParents, isDependencyPath, isFile, isWithin, listEntries } from '../../path-rules.js';
import { copyPath, findPaths, removePath } from '../disk.js';
import { listUntracked } from '../untracked.js';
import { findHooks } from './hooks.js';
import type { SharedFiles } from './shared-files.js';

const LOCAL_SETTINGS =
  /(^|\/)(\.(npmrc|yarnrc|yarnrc\.yml|nvmrc|node-version|python-version|ruby-version|tool-versions)|(local|gradle)\.properties|local_settings\.py|next-env\.d\.ts|go\.work|[^/]+\.local\.(json|toml|ya?ml|[cm]?[jt]s|py)|\.?lefthook-local\.\w+|config\/(master\.key|database\.yml)|\.cargo\/config(\.toml)?|\.bundle\/config)$/;
const LARGEST_SETTINGS = 1_000_000;

const AGENT_FILE =
  /(^|\/)((CLAUDE|AGENTS?|GEMINI)(\.(local|override))?\.md|\.mcp\.json|opencode\.jsonc?|\.(cursorrules|geminiignore)|\.github\/copilot-instructions\.md)$/;
const AGENT_FOLDER = /(^|\/)\.(claude|codex|gemini|pi|opencode|amp|agents|cursor)(\/|$)/;
const LARGEST_AGENT_ENTRY_KB = 50_000;

export interface UserFiles extends SharedFiles {
  hooksPath?: string;
  /** Holds what goes into a lane's `.git`: hooks, and git-crypt's keys. */
  gitFiles: string;
  /** Agents' folders that are too large to be settings. */
  leftOut: string[];
}

export interface UserFilesRequest {
  repository: Repository;
  checkout: string | undefined;
  folder: string;
  /** The settings of these names. */
  copy: string[];
  setup: string | undefined;
}

/** Copies them into `home`, from where each lane gets its own. */
export async function collectUserFiles(home: string, request: UserFilesRequest): Promise<UserFiles> {
  const { repository, checkout, folder } = request;
  await removePath(home);
  const files = { folder: privateFolder(home), gitFiles: join(home, '.git'), paths: [], leftOut: [] };
  if (!checkout) return files;

  const git = new Git(checkout);
  const [untracked, ignored] = await Promise.all([listUntracked(git), listIgnored(git, ['--exclude-standard'])]);
  const hooks = await findHooks(checkout, repository.commonDir, untracked);
  const agents = await listAgentFiles(checkout, ignored);
  const isSmallFile = (path: string): boolean => isFile(path) && statSync(path).size < LARGEST_SETTINGS;
  const wanted = new Set([
    ...hooks.paths,
    ...agents.paths,
    ...ignored.filter((path) => LOCAL_SETTINGS.test(path) && isSmallFile(join(checkout, path))),
    ...(await listEnvFiles(checkout, folder, untracked)),
    ...(await listAskedFor(git, request, ignored)),
  ]);
  const paths = [...wanted]
    .filter(
      (path) => existsSync(join(checkout, path)) && !listFolderAndParents(dirname(path)).some((up) => wanted.has(up)),
    )
    .sort();

  const sources = new Map(paths.map((path) => [path, join(checkout, path)]));
  if (hooks.source) sources.set('.git/hooks', hooks.source);
  const keys = join(repository.gitDir, 'git-crypt');
  if (existsSync(keys)) sources.set('.git/git-crypt', keys);
  for (const [path, source] of sources) await copyOut(checkout, source, home, path);
  return {
    ...files,
    paths,
    hooksPath: hooks.hooksPath,
    leftOut: agents.leftOut.filter((path) => !paths.some((copied) => isWithin(copied, path))),
  };
}

const listIgnored = (git: Git, rules: string[]): Promise<string[]> => listUntracked(git, ['--ignored', ...rules]);

/** The ignored paths that `.worktreeinclude` or the setting `copy` names. */
async function listAskedFor(git: Git, { folder, copy, setup }: UserFilesRequest, ignored: string[]): Promise<string[]> {
  const patterns = copy.flatMap((path) => [posix.join('/', path), posix.join('/', folder, path)]);
  const rules = [
    ...(isFile(join(git.cwd, '.worktreeinclude')) ? ['--exclude-from=.worktreeinclude'] : []),
    ...patterns.map((pattern) => `--exclude=${pattern}`),
  ];
  if (!rules.length) return [];
  const paths = (await listIgnored(git, rules)).flatMap((asked) =>
    ignored.some((path) => isWithin(path, asked)) ? [asked] : ignored.filter((path) => isWithin(asked, path)),
  );
  // Dependencies come from the commit's lockfile, unless set-up is off. Other work trees are not this one's files.
  return paths.filter(
    (path) => (setup === '' || !isDependencyPath(path)) && !/(^|\/)\.\w+\/worktrees(\/|$)/.test(path),
  );
}

async function listAgentFiles(checkout: string, ignored: string[]): Promise<Pick<UserFiles, 'paths' | 'leftOut'>> {
  const entries = ignored
    .filter((path) => AGENT_FOLDER.test(path))
    .flatMap((path) =>
      AGENT_FOLDER.test(basename(path)) ? listEntries(join(checkout, path)).map(({ name }) => `${path}/${name}`) : path,
    )
    .filter((path) => !isDependencyPath(path) && !path.split('/').includes('worktrees'));
  const leftOut: string[] = [];
  for (const path of entries) {
    const { stdout } = await execa('du', ['-skH', join(checkout, path)], { reject: false });
    if (parseInt(stdout) > LARGEST_AGENT_ENTRY_KB) leftOut.push(path);
  }
  const paths = [
    ...ignored.filter((path) => AGENT_FILE.test(path)),
    ...entries.filter((path) => !leftOut.includes(path)),
  ];
  return { paths, leftOut };
}

/** Those that git does not track, in submodules too, but not in other repositories that lie in the checkout. */
async function listEnvFiles(checkout: string, folder: string, untracked: string[]): Promise<string[]> {
  const isOtherRepository = (path: string): boolean =>
    existsSync(join(checkout, path, '.git')) && untracked.some((top) => isWithin(top, path));
  const found = [];
  for (const file of envFiles(checkout, folder)) {
    const path = relative(checkout, file);
    if (listFolderAndParents(dirname(path)).some(isOtherRepository)) continue;
    if (!(await new Git(dirname(file)).run(['ls-files', '--', basename(file)]))) found.push(path);
  }
  return found;
}

/** A link itself becomes what it leads to, so no edit passes through. Links inside that led into the checkout lead into the lane. */
async function copyOut(checkout: string, from: string, home: string, path: string): Promise<void> {
  const source = await realpath(from);
  await copyPath(source, join(home, path));
  for (const link of await findPaths(home, [path], ['-type', 'l'])) {
    const target = resolve(dirname(join(source, relative(path, link))), await readlink(join(home, link)));
    let inLane: string | undefined;
    if (isWithin(source, target)) inLane = join(path, relative(source, target));
    else if (isWithin(checkout, target)) inLane = relative(checkout, target);
    await rm(join(home, link));
    await symlink(inLane === undefined ? target : relative(dirname(link), inLane) || '.', join(home, link));
  }
}
