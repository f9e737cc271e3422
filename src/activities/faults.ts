import { statfsSync } from 'node:fs';
import { hasCode, messageOf } from '../lib/errors.js';

/** Enough to save an agent's files and to record why the run stopped. */
const RESERVE_BYTES = 16_000_000;

export const DISK_FULL =
  'The disk is full (no space left on device). Free some space, then run `ralph-temporal resume`.';

export const isDiskFull = (error: unknown): boolean =>
  hasCode(error, 'ENOSPC', 'EDQUOT') || /no space left on device|disk is full/i.test(messageOf(error));

export function isLowOnSpace(folder: string): boolean {
  const { bavail, bsize, blocks } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < RESERVE_BYTES;
}

export const describeFault = (error: unknown): string => (isDiskFull(error) ? DISK_FULL : messageOf(error));
