import { join } from 'node:path';
import { readIfThere } from '../../../lib/files.js';
import { digest } from '../../../lib/text.js';
import { listEntries, listFolderAndParents, isDependencyPath, joinPath } from '../../path-rules.js';
import { decodeText } from '../../file-tree.js';
import type { LanePaths } from './paths.js';

/** How one project in the repository gets its dependencies. */
export interface Install {
  /** Relative to the root. */
  folder: string;
  label: string;
  /** Installs what the lockfile names. */
  script?: string;
  /** Makes what the project derives from its own sources, so it runs for every commit. */
  generate?: { label: string; script: string };
  /** The package.json files whose scripts `generate` runs. */
  manifests?: string[];
  /** The part of `script` that a user's own set-up command needs too. */
  prelude?: string;
  /** Changes when the dependencies may. */
  inputs: string;
  /** Git pathspecs of other files that go into the install. */
  sources?: string[];
}

export const readTextIfThere = (path: string): string | undefined => decodeText(readIfThere(path));

export const listNames = (folder: string): string[] =>
  listEntries(folder)
    .map(({ name }) => name)
    .sort();

export const digestOfFiles = (folder: string, paths: string[]): string =>
  paths
    .flatMap((path) => {
      const content = readIfThere(join(folder, path));
      return content ? `${path} ${digest(content, 16)}` : [];
    })
    .join('\n');

/** Questions about a folder, given its absolute path. */
interface Signs {
  isProject(folder: string): boolean;
  isLocked(folder: string): boolean;
  /** Whether dependencies have been installed in it. */
  isInUse(folder: string): boolean;
}

const ASIDE = /^(\..*|docs?|examples?|samples?|tests?|fixtures|templates?|website|bench(marks?)?|vendor)$/;

/**
 * The projects that are needed for work in `folder`, nearest first: those at or above it, then those just below it,
 * such as `frontend/`, that the user has installed or that are all there is, and any other in which a check runs.
 */
export function projectFolders({ checkout, lane, folder, checkedFolders = [] }: LanePaths, signs: Signs): string[] {
  const isProject = (each: string): boolean => signs.isProject(join(lane, each));
  const above = listFolderAndParents(folder).filter(isProject);
  const checked = checkedFolders.flatMap((each) => listFolderAndParents(each).find(isProject) ?? []);
  const below = listEntries(join(lane, folder))
    .filter((entry) => entry.isDirectory() && !isDependencyPath(entry.name))
    .filter(({ name }) => {
      const path = join(lane, folder, name);
      if (checkout && signs.isInUse(join(checkout, folder, name))) return signs.isProject(path);
      return !above.length && !ASIDE.test(name) && signs.isLocked(path) && signs.isProject(path);
    });
  return [...new Set([...above, ...[...below.map(({ name }) => joinPath(folder, name)), ...checked].sort()])];
}
