import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { RunContext } from '../context.js';

/** A pattern counts from the repository's root and from the folder of `start`, and covers all that is under it. */
export function protectedPaths({ settings, manifest }: RunContext): (path: string) => boolean {
  const patterns = settings.protect.map((pattern) => posix.normalize(pattern).replace(/^\/|\/$/g, ''));
  const globs = [...new Set(['', manifest.folder])].flatMap((under) =>
    patterns.map((pattern) => posix.join(under, pattern)),
  );
  return picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
}
