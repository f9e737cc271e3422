// What a lane's next worker has to know about it.
import { existsSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { readRecord, writeRecord } from '../../lib/files.js';
import { bootId } from '../../lib/process/boot-id.js';
import { statIfThere } from './disk.js';

const recordSchema = z.object({
  boot: z.string().optional(),
  copied: z.array(z.string()),
  installed: z.array(z.string()).default([]),
});
export type LaneRecord = z.output<typeof recordSchema>;

/** Where release 0.1.0 kept a lane's record, which named no boot. */
export const OLD_RECORD = 'furnishings.json';

/** Undefined if there is none, or if it is damaged. */
export function readLaneRecord(home: string): LaneRecord | undefined {
  try {
    return recordSchema.parse(readRecord(join(home, 'lane.json')) ?? readRecord(join(home, OLD_RECORD)));
  } catch {
    return undefined;
  }
}

export function updateLaneRecord(
  home: string,
  before: LaneRecord | undefined,
  change: Partial<LaneRecord>,
): LaneRecord {
  const record = { boot: bootId(), copied: [], installed: [], ...before, ...change };
  const path = join(home, 'lane.json');
  if (JSON.stringify(record) !== JSON.stringify(before) || !existsSync(path)) writeRecord(path, record);
  return record;
}

export function isFromThisBoot(home: string, { boot }: LaneRecord): boolean {
  if (boot) return boot === bootId();
  // Release 0.1.0 wrote this file as each agent began.
  return (statIfThere(join(home, 'ignored.json'))?.ctimeMs ?? 0) > Date.now() - uptime() * 1000;
}
