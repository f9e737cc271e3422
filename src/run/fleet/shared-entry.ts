import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { privateFolder, readIfThere } from '../../lib/files.js';
import { storedEventSchema, type RunEvent } from '../events.js';
import type { RunFolder } from '../run-folder.js';

const TAIL_BYTES = 8000;
/** Entries that need no authority have ids of their own, so that none can take the place of one that does. */
export const OPEN_ID_PREFIX = 'open-';

/** An entry of the journal as it travels between machines. */
export const sharedEntrySchema = z.object({
  /** An entry may be sent more than once, and counts where it first appears. */
  id: z.string(),
  machine: z.string(),
  events: z.array(storedEventSchema),
  /** The ends of the logs that its events close, by path. */
  tails: z.record(z.string(), z.string()),
});
export type SharedEntry = z.output<typeof sharedEntrySchema>;

export function toSharedEntry(
  run: RunFolder,
  machine: string,
  events: RunEvent[],
  id = `${events.every(canOnlyStop) ? OPEN_ID_PREFIX : ''}${randomUUID()}`,
): SharedEntry {
  const logs = events.flatMap((event) => {
    if (event.type === 'agent-ended') return [event.log];
    const results = event.type === 'checked' ? event.results : [];
    return [...results, 'failure' in event ? event.failure : undefined].flatMap((source) => source?.log ?? []);
  });
  const tails = logs.flatMap((log): [string, string][] => {
    const tail = readIfThere(run.path(log))?.subarray(-TAIL_BYTES).toString();
    return tail === undefined ? [] : [[log, tail]];
  });
  return { id, machine, events, tails: Object.fromEntries(tails) };
}

export function keepLogTails(run: RunFolder, { tails }: SharedEntry): void {
  for (const [log, tail] of Object.entries(tails)) {
    const path = run.path(log);
    if (!path.startsWith(run.path('logs/')) || existsSync(path)) continue;
    privateFolder(dirname(path));
    writeFileSync(path, tail, { mode: 0o600 });
  }
}

const canOnlyStop = (event: RunEvent): boolean =>
  event.type === 'worker-left' ||
  event.type === 'worker-returned' ||
  (event.type === 'halted' && !event.reopen) ||
  (event.type === 'run-ended' && event.ending.kind === 'halted');

/**
 * Such an entry can at worst stop a run. It lets a worker say that the remote has refused it. It brings no logs, since
 * agents are shown those.
 */
export const needsNoAuthority = ({ id, events, tails }: SharedEntry): boolean =>
  id.startsWith(OPEN_ID_PREFIX) && !Object.keys(tails).length && events.every(canOnlyStop);
