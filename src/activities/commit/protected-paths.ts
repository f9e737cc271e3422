import { posix } from 'node:path';
import picomatch from 'picomatch';

/** A pattern counts from the repository's root and from the folder of `start`, and covers all that is under it. */
export function protectedPaths(protect: string[], folder: string): (path: string) => boolean {
  const patterns = protect.map((pattern) => posix.normalize(pattern).replace(/^\/|\/$/g, ''));
  const globs = [...new Set(['', folder])].flatMap((under) => patterns.map((pattern) => posix.join(under, pattern)));
  return picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
}
