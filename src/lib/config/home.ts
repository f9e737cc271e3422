import { chmodSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../errors.js';
import { privateFolder, readRecord, writeRecord } from '../files.js';

const FORMAT_VERSION = 1;

/** A path under the folder that holds all of our state. */
export const homePath = (...path: string[]): string =>
  resolve(process.env.RALPH_HOME || join(homedir(), '.ralph-temporal'), ...path);

/** Call before writing state. */
export function prepareHome(): void {
  chmodSync(privateFolder(homePath()), 0o700);
  const format = readRecord<{ version: number }>(homePath('format.json'));
  if (!format) writeRecord(homePath('format.json'), { version: FORMAT_VERSION });
  else if (format.version > FORMAT_VERSION) {
    throw new UsageError(
      `${homePath()} was written by a newer ralph-temporal (format ${format.version}). Upgrade this one.`,
    );
  }
}
