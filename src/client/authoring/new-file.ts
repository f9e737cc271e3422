import { accessSync, constants, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { hasCode, UsageError } from '../../lib/errors.js';

/** False if something is there already, which then stays as it is. */
export function createFile(path: string, content: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, content, { flag: 'wx' });
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}

/** Finds out before an agent is paid that its answer could not be saved in `folder`. */
export function assertWritable(folder: string): void {
  if (!existsSync(folder)) return assertWritable(dirname(folder));
  try {
    accessSync(`${folder}/.`, constants.W_OK);
  } catch {
    throw new UsageError(`${folder} cannot be written to. It has to be a folder that you may change.`);
  }
}

/** For work that was paid for: where the name is taken, a number is added. Returns the path. */
export function saveUnderFreeName(path: string, content: string): string {
  const { dir, name, ext } = parse(path);
  let free = path;
  for (let number = 2; !createFile(free, content); number++) free = join(dir, `${name}-${number}${ext}`);
  return free;
}
