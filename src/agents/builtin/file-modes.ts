// Of a file's permissions, git keeps only whether it can be run.
import { chmodSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listFolderAndParents } from '../../workspace/path-rules.js';

export type Modes = Record<string, number>;

const USUAL = [0o644, 0o755];

export const withFolders = (files: string[]): string[] =>
  [...new Set(files.flatMap(listFolderAndParents))].filter(Boolean);

export const unusualModes = (root: string, paths: string[]): Modes =>
  Object.fromEntries(
    paths.flatMap((path) => {
      const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
      return !stats || stats.isSymbolicLink() || USUAL.includes(stats.mode & 0o777) ? [] : [[path, stats.mode & 0o777]];
    }),
  );

export function applyModes(root: string, paths: string[], modes: Modes): void {
  const wanted = new Set(paths);
  for (const [path, mode] of Object.entries(modes)) if (wanted.has(path)) chmodSync(join(root, path), mode);
}
