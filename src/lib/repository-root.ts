import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from './errors.js';

/** The nearest folder at or above `cwd` that is a repository's root. */
export function findRepositoryRoot(cwd: string): string | undefined {
  for (let folder = realpathSync(cwd); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

export function requireRepositoryRoot(cwd: string): string {
  const root = findRepositoryRoot(cwd);
  if (root) return root;
  throw new UsageError('This folder is in no git repository. Run `git init` first.');
}
