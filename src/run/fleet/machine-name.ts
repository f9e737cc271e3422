import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { readRecord, writeRecord } from '../../lib/files.js';
import { slug } from '../../lib/text.js';

/**
 * The name that the machine goes by in a fleet, which is kept in the first folder. The others may hold one from
 * version 0.1.0, which named a machine for each run.
 */
export function readMachineName(folder: string, ...older: string[]): string {
  const [kept, ...earlier] = [folder, ...older].map((each) => readRecord<string>(join(each, 'machine.json')));
  const name =
    kept ?? earlier.find(Boolean) ?? `${slug(hostname(), 20) || 'machine'}-${randomBytes(3).toString('hex')}`;
  if (!kept) writeRecord(join(folder, 'machine.json'), name, { flush: true });
  return name;
}
