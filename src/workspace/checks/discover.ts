import { join } from 'node:path';
import { diskFiles } from '../../plan/load.js';
import type { PlanFiles } from '../../plan/types.js';
import { FileTree } from '../file-tree.js';
import { listFolderAndParents, isBuildOutput, isDependencyPath, joinPath } from '../path-rules.js';
import { cargoChecks, goChecks } from './compiled.js';
import { makeChecks } from './make.js';
import { nodeChecks } from './node.js';
import { pythonChecks } from './python.js';
import { listSteps } from './trace.js';
import type { Check, ProposedCheck } from './types.js';

export type { Check };

const MANIFEST = /^(package\.json|pyproject\.toml|setup\.py|requirements\.txt|manage\.py|Cargo\.toml|go\.mod)$/;
// A project in one of these belongs to someone else, or is there to be read or to be tested on.
const NOT_OUR_PROJECTS =
  /^([._].*|(example|sample|demo|template|fixture|benchmark|doc|test)s?|testdata|vendor|third[-_]party|archive)$/i;
const LOOKS_LIKE_FILE = /\.\w{1,4}$/;
const DEEPEST = 3;
const MOST_FOLDERS = 300;

async function findIn(tree: FileTree, folder: string): Promise<Check[]> {
  const names = await tree.names(folder);
  const finders = [nodeChecks, pythonChecks, cargoChecks, goChecks];
  const found = (await Promise.all(finders.map((finder) => finder(tree, folder, names)))).flat();
  found.push(...(await makeChecks(tree, folder, names, found)));
  const complete = async (proposed: ProposedCheck): Promise<Check> => ({
    ...proposed,
    name: proposed.command,
    folder,
    steps: await listSteps(tree, proposed.command, folder),
  });
  return Promise.all(found.map(complete));
}

/** The checks of the projects under a folder, such as `backend`, `frontend` or the members of a workspace. */
async function findBelow(tree: FileTree, top: string): Promise<Check[]> {
  const checks: Check[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (let count = 0, next; count < MOST_FOLDERS && (next = queue.shift()); count++) {
    const { folder, depth } = next;
    const names = await tree.names(folder);
    const found = depth > 0 && names.some((name) => MANIFEST.test(name)) ? await findIn(tree, folder) : [];
    checks.push(...found.map((check) => ({ ...check, name: `${check.command} (in ${folder})` })));
    if (found.length || depth === DEEPEST) continue;
    for (const name of names.toSorted())
      if (
        !NOT_OUR_PROJECTS.test(name) &&
        !LOOKS_LIKE_FILE.test(name) &&
        !isDependencyPath(name) &&
        !isBuildOutput(name)
      )
        queue.push({ folder: joinPath(folder, name), depth: depth + 1 });
  }
  return checks;
}

/**
 * The checks of the nearest folder at or above `start` that has any. If it has no tests, the projects under it supply
 * the kinds of check that it lacks.
 */
export async function discoverChecks(tree: FileTree, start: string): Promise<Check[]> {
  for (const folder of listFolderAndParents(start)) {
    const own = await findIn(tree, folder);
    const kinds = new Set(own.map(({ kind }) => kind));
    if (kinds.has('test')) return own;
    if (own.length) return [...own, ...(await findBelow(tree, folder)).filter(({ kind }) => !kinds.has(kind))];
  }
  for (const folder of listFolderAndParents(start)) {
    const checks = await findBelow(tree, folder);
    if (checks.length) return checks;
  }
  return [];
}

/** A checkout as it is now, uncommitted edits included. */
export const filesOnDisk = (root: string): PlanFiles => ({
  read: (path) => diskFiles.read(join(root, path)),
  list: (path) => diskFiles.list(join(root, path)),
});
