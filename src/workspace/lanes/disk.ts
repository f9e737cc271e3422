// Work on many files at once. The system's own programs do it several times faster, and off the worker's event loop.
import { existsSync, lstatSync, realpathSync, statSync, writeFileSync, type Stats } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { hasCode } from '../../lib/errors.js';
import { isWithin } from '../path-rules.js';

/** Both share blocks where the disk can, and copy where it cannot. */
const CLONE = process.platform === 'darwin' ? '-c' : '--reflink=auto';
const PATHS_IN_A_COMMAND = 500;

/** Does not follow a link. */
export function statIfThere(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export function inBatches<T>(items: T[], size = PATHS_IN_A_COMMAND): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** Also removes folders that a tool made read-only. */
export async function removePath(path: string): Promise<void> {
  if (!statIfThere(path) || !(await execa('rm', ['-rf', path], { reject: false })).failed) return;
  await execa('chmod', ['-R', 'u+rwX', path], { reject: false });
  await execa('rm', ['-rf', path]);
}

/** Puts a copy in place of `to`, with the same modes and times. */
export async function copyPath(from: string, to: string): Promise<void> {
  await removePath(to);
  await mkdir(dirname(to), { recursive: true });
  await execa('cp', ['-RPp', CLONE, from, to]);
}

/** False if a link or a file stands where a folder above `path` should be, so that a write would go astray. */
export function isReachable(root: string, path: string): boolean {
  let folder = dirname(join(root, path));
  while (!statIfThere(folder)) folder = dirname(folder);
  return existsSync(folder) && statSync(folder).isDirectory() && isWithin(realpathSync(root), realpathSync(folder));
}

/** What is at or under `paths` and passes the tests of `find`. All paths are relative to `root`. */
export async function findPaths(root: string, paths: string[], tests: string[]): Promise<string[]> {
  const found = [];
  for (const batch of inBatches(paths.filter((path) => statIfThere(join(root, path))))) {
    const args = [...batch.map((path) => `./${path}`), ...tests, '-print0'];
    // It fails for a folder that it may not enter, having listed the folder itself.
    const { stdout, signal } = await execa('find', args, { cwd: root, reject: false, maxBuffer: 1e9 });
    if (signal) throw new Error(`find was ended by ${signal}.`);
    found.push(stdout.split('\0').filter(Boolean));
  }
  return found.flat().map((path) => path.slice(2));
}

/** Writes a file whose time is that of no later change on its disk, however coarse the disk's clock is. */
export async function writeTimeMark(path: string): Promise<void> {
  const touch = (file: string): number => {
    writeFileSync(file, '\n');
    return statSync(file).mtimeMs;
  };
  const time = touch(path);
  while (touch(`${path}.next`) === time) await sleep(1);
}
