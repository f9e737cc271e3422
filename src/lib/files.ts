import { mkdirSync, readFileSync } from 'node:fs';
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

/** Reads a record that `writeRecord` wrote. */
export function readRecord<T>(path: string): T | undefined {
  const content = readIfThere(path);
  // A power cut leaves a record that was not flushed empty.
  return content?.length ? (JSON.parse(content.toString()) as T) : undefined;
}

/** Owner-only JSON that a crash leaves either old or new, never torn. */
export function writeRecord(path: string, value: unknown, { flush = false } = {}): void {
  privateFolder(dirname(path));
  writeFileAtomic.sync(path, JSON.stringify(value), { mode: 0o600, fsync: flush });
}
