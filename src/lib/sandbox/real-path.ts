import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Undefined for a path that does not exist. */
export function findRealPath(path: string): string | undefined {
  try {
    return existsSync(path) ? realpathSync.native(path) : undefined;
  } catch {
    // It has just been removed.
    return undefined;
  }
}

/** Where a path leads, or would lead if it were made. */
export const resolveLinks = (path: string): string =>
  findRealPath(path) ?? join(resolveLinks(dirname(path)), basename(path));
