import { chmodSync, existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { UsageError } from '../errors.js';
import { privateFolder, readRecordIfWhole, writeRecord } from '../files.js';
import { digest } from '../text.js';

const FORMAT_VERSION = 1;

/** A path under the folder that holds all of our state. */
export const homePath = (...path: string[]): string =>
  resolve(process.env.RALPH_HOME || join(homedir(), '.ralph-temporal'), ...path);

/**
 * Where the lanes go of the run that is stored in `runFolder`. No folder above them may begin with a dot, since Express
 * and many other tools take all that lies under one for hidden. Nor may they lie in the repository.
 */
export function lanesPath(runFolder: string, repository: string): string {
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  const parent =
    [join(real(homePath()), 'lanes'), join(real(homedir()), 'ralph-temporal-lanes')].find(
      (path) => !path.includes('/.') && !path.startsWith(`${repository}/`),
    ) ?? join(real('/var/tmp'), `ralph-temporal-lanes-${process.getuid?.()}`);
  // Two workers of a fleet on one machine differ only in their folders.
  return join(parent, `${basename(runFolder)}-${digest(runFolder, 4)}`);
}

/** Call before writing state. */
export function prepareHome(): void {
  chmodSync(privateFolder(homePath()), 0o700);
  // A damaged record is written anew. A run in a newer format would still be refused, for not fitting its schema.
  const format = readRecordIfWhole<{ version?: number }>(homePath('format.json'));
  if (!format?.version) writeRecord(homePath('format.json'), { version: FORMAT_VERSION });
  else if (format.version > FORMAT_VERSION) {
    throw new UsageError(
      `${homePath()} was written by a newer ralph-temporal (format ${format.version}). Upgrade this one.`,
    );
  }
}
