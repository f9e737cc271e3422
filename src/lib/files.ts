import { closeSync, constants, fsyncSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasCode } from './errors.js';

/** A file that ships with the package, such as `prompts/implement.md`. */
export const packageFile = (...path: string[]): string =>
  join(dirname(createRequire(import.meta.url).resolve('ralph-temporal/package.json')), ...path);

export function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR')) return undefined;
    throw error;
  }
}

export function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

class InvalidJsonError extends SyntaxError {
  override name = 'InvalidJsonError';
  constructor(readonly path: string) {
    super(`${path} is damaged: it is not whole JSON.`);
  }
}

/** Reads a record that `writeRecord` wrote. */
export function readRecord<T>(path: string): T | undefined {
  const content = readIfThere(path);
  // A power cut leaves a record that was not flushed empty.
  if (!content?.length) return undefined;
  try {
    return JSON.parse(content.toString()) as T;
  } catch {
    throw new InvalidJsonError(path);
  }
}

/** For a record that one can do without, such as that of a process, which a power cut has ended too. */
export function readRecordIfWhole<T>(path: string): T | undefined {
  try {
    return readRecord(path);
  } catch (error) {
    if (error instanceof InvalidJsonError) return undefined;
    throw error;
  }
}

/** Owner-only JSON that a crash leaves either old or new, never torn. With `flush`, so does a power cut. */
export function writeRecord(path: string, value: unknown, { flush = false } = {}): void {
  privateFolder(dirname(path));
  writeFileAtomic.sync(path, JSON.stringify(value), { mode: 0o600, fsync: flush });
  if (!flush) return;
  // The rename is a change to the folder.
  const folder = openSync(dirname(path), 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}

/** Makes the files under `root` outlast a power cut as they are now: written, or removed. */
export async function flushFiles(root: string, paths: string[]): Promise<void> {
  const withFolders = new Set(['.']);
  for (const path of paths) for (let part = path; !withFolders.has(part); part = dirname(part)) withFolders.add(part);
  for (const path of withFolders) {
    // What cannot be opened is gone or is a link, and flushing its folder covers both.
    const flags = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;
    const file = await open(join(root, path), flags).catch(() => undefined);
    try {
      await file?.sync();
    } finally {
      await file?.close();
    }
  }
}
