import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { readIfThere } from '../support/files.js';
import { isLocked, tryLock, type Unlock } from '../support/lock.js';
import { endFamily } from './family.js';
import { handOver } from './keeper-link.js';
import { lastLines } from './log.js';
import { callerLock, closeJob, keeperLock, openJob, readJob, readResult, withdraw, type JobRecord } from './records.js';
import type { JobResult, JobSpec } from './types.js';

export { warmUp } from './keeper-link.js';

const POLL_MS = 25;
/** A keeper that has not ended a job by now is itself suspended or stuck. */
const STOP_WAIT_MS = 1600;

/**
 * Runs a job to its end. An abort stops it, and still gives a result.
 * A folder holds one job at a time: an earlier one is stopped and its result forgotten.
 */
export async function runJob<Report = unknown>(spec: JobSpec, signal?: AbortSignal): Promise<JobResult<Report>> {
  const { folder } = spec;
  let unlock: Unlock | undefined;
  do await stopJob(folder);
  while (!(unlock = tryLock(callerLock(folder))) && (await sleep(POLL_MS, true)));

  const answered = new AbortController();
  try {
    const job = openJob(spec);
    if (signal?.aborted) return await closeForKeeper(job, 'stopped');
    const stopped = new Promise<void>((resolve) => {
      signal?.addEventListener('abort', () => resolve(), { signal: answered.signal });
    }).then(() => awaitJob(folder, signal));
    const answer = await Promise.race([handOver({ spec, job }), stopped]).catch(async (fault: unknown) => {
      // On a full disk the record fails too, but only after the processes are gone.
      await closeForKeeper(job, 'lost').catch(() => {});
      throw fault;
    });
    return readResult(folder) ?? (await closeForKeeper(job, answer === 'died' ? 'lost' : 'stopped'));
  } finally {
    answered.abort();
    unlock?.();
  }
}

/** The result of a job that any process started. Waits while it runs; an abort stops it. */
export async function awaitJob<Report = unknown>(folder: string, signal?: AbortSignal): Promise<JobResult<Report>> {
  for (let stopAsked: number | undefined; ; await sleep(POLL_MS)) {
    const result = readResult<Report>(folder);
    if (result) return result;
    const job = readJob(folder);
    if (!job) return { end: 'lost', elapsedMs: 0, tail: '' };

    if (signal?.aborted) {
      withdraw(job);
      stopAsked ??= performance.now();
      if (performance.now() - stopAsked > STOP_WAIT_MS) return closeForKeeper(job, 'stopped', 0);
    }
    const unlock = !isLocked(callerLock(folder)) && tryLock(keeperLock(folder));
    if (unlock) return closeForKeeper<Report>(job, signal?.aborted ? 'stopped' : 'lost').finally(unlock);
  }
}

export const isJobRunning = (folder: string): boolean =>
  existsSync(folder) && !readResult(folder) && (isLocked(callerLock(folder)) || isLocked(keeperLock(folder)));

/** When this returns, the job's processes are gone and its result is recorded. */
export async function stopJob(folder: string): Promise<void> {
  await awaitJob(folder, AbortSignal.abort());
}

/** Ends a job whose keeper will not. Without its ticket, the job can no longer start. */
async function closeForKeeper<Report>(
  job: JobRecord,
  end: 'lost' | 'stopped',
  graceMs?: number,
): Promise<JobResult<Report>> {
  withdraw(job);
  const recorded = readResult<Report>(job.folder);
  if (recorded) return recorded;
  const { founder } = readJob(job.folder) ?? job;
  await endFamily({ marker: job.marker, founder }, graceMs);
  const result = { end, elapsedMs: 0, tail: founder ? lastLines(readIfThere(job.log)?.toString() ?? '') : '' };
  closeJob(job, result);
  return result;
}
