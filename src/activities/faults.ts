import { statfsSync } from 'node:fs';
import { hasCode, messageOf, UsageError } from '../lib/errors.js';
import { SigningError } from '../workspace/git/errors.js';

/** Enough to save an agent's files and to record why the run stopped. */
const RESERVE_BYTES = 16_000_000;

export const DISK_FULL =
  'The disk is full (no space left on device). Free some space, then run `ralph-temporal resume`.';

const isDiskFull = (error: unknown): boolean =>
  hasCode(error, 'ENOSPC', 'EDQUOT') || /no space left on device|disk is full/i.test(messageOf(error));

/** Whether a fault is of a kind that no retry mends. */
export const needsPerson = (error: unknown): boolean =>
  isDiskFull(error) || error instanceof UsageError || error instanceof SigningError;

export function isLowOnSpace(folder: string): boolean {
  const { bavail, bsize, blocks } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < RESERVE_BYTES;
}

export const describeFault = (error: unknown): string => (isDiskFull(error) ? DISK_FULL : messageOf(error));
