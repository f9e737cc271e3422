import { existsSync, lstatSync } from 'node:fs';
import { join, relative } from 'node:path';
import { homePath } from '../../lib/config/home.js';
import { withLock } from '../../lib/lock.js';
import { Git } from '../../workspace/git/git.js';
import type { Workspace } from './guardrails/paths.js';

// A folder that is no repository seldom has a .gitignore.
const DEPENDENCY_FOLDERS = ['node_modules', '.venv', '__pycache__'];

/** Git with a repository of our own at `store`, so that it works in any folder and touches nothing of the user's. */
export async function openSideRepository(store: string, folder: string): Promise<Git> {
  await withLock(`${store}.lock`, async () => {
    if (!existsSync(join(store, 'objects'))) await new Git(folder).run(['init', '--bare', '--template=', store]);
  });
  return new Git(folder, { env: { GIT_DIR: store, GIT_WORK_TREE: folder }, config: { 'core.fsmonitor': 'false' } });
}

/** False also for a folder that the repository around it ignores. */
export const isInRepository = async (folder: string): Promise<boolean> =>
  (await new Git(folder, { env: { GIT_LITERAL_PATHSPECS: '0' } }).try(['check-ignore', '-q', '.'])).exitCode === 1;

/** The workspace widened to its repository, whose checks and instructions hold in every subfolder. */
export async function findProject(workspace: Workspace): Promise<Workspace> {
  const { root } = workspace;
  if (existsSync(join(root, '.git')) || !(await isInRepository(root))) return workspace;
  return { ...workspace, root: await new Git(root).run(['rev-parse', '--show-toplevel']) };
}

/** The files and links under `folder` that git does not ignore, nested repositories included. Relative and sorted. */
export async function listFiles(folder: string): Promise<string[]> {
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const names = (await isInRepository(folder))
    ? await new Git(folder).list(listing)
    : await (
        await openSideRepository(homePath('empty.git'), folder)
      ).list([...listing, ...DEPENDENCY_FOLDERS.map((name) => `--exclude=${name}`)]);

  const ourState = `${relative(folder, homePath())}/`;
  const files: string[][] = [];
  for (const name of new Set(names)) {
    const path = join(folder, name);
    const kind = name.startsWith(ourState) ? undefined : readFileKind(path);
    if (kind === 'file') files.push([name]);
    if (kind === 'folder' && existsSync(join(path, '.git')))
      files.push((await listFiles(path)).map((inner) => join(name, inner)));
  }
  return files.flat().sort();
}

/** A link counts as a file. */
export function readFileKind(path: string): 'file' | 'folder' | undefined {
  try {
    return lstatSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    return undefined;
  }
}
