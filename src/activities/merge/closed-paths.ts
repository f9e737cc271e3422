import { posix } from 'node:path';
import { PROJECT_SETTINGS } from '../../lib/config/settings.js';
import { listSome } from '../../lib/lists.js';
import type { Manifest } from '../../run/manifest.js';
import { protectedPaths } from '../commit/protected-paths.js';

/** The files that only a person can merge, since no agent may change them. */
export function closedPaths({ folder, planPaths }: Manifest, protect: string[]): (path: string) => boolean {
  const own = [planPaths.prompt, PROJECT_SETTINGS, posix.join(folder, PROJECT_SETTINGS)];
  const isProtected = protectedPaths(protect, folder);
  return (path) => own.includes(path) || isProtected(path);
}

export const describeClosedPaths = ({ branch }: Manifest, other: string, paths: string[]): string =>
  `${listSome(paths)}, which no agent may change. On ${branch}, run \`git merge ${other}\` and commit the result.`;
