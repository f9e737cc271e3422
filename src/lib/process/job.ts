import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { readIfThere } from '../files.js';
import { isLocked, tryLock, type Unlock } from '../lock.js';
import { killTree } from './kill-tree.js';
import { submitJob } from './supervisor-client.js';
import { trimToLastLines } from './log.js';
import {
  callerLock,
  closeJob,
  supervisorLock,
  openJob,
  readJob,
  readResult,
  requestStop,
  removeRunFlags,
  type JobRecord,
} from './records.js';
import type { JobResult, JobSpec } from './types.js';

export { startSupervisorEarly } from './supervisor-client.js';

const POLL_MS = 25;
/** A supervisor that has not ended a job by now is itself suspended or stuck. */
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
    if (signal?.aborted) return await closeForSupervisor(job, 'stopped');
    const stopped = new Promise<void>((resolve) => {
      signal?.addEventListener('abort', () => resolve(), { signal: answered.signal });
    }).then(() => awaitJob(folder, signal));
    const answer = await Promise.race([submitJob({ spec, job }), stopped]).catch(async (fault: unknown) => {
      // On a full disk the record fails too, but only after the processes are gone.
      await closeForSupervisor(job, 'lost').catch(() => {});
      throw fault;
    });
    return readResult(folder) ?? (await closeForSupervisor(job, answer === 'died' ? 'lost' : 'stopped'));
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
    if (!job) return awaitUnrecordedJob(folder, signal);

    if (signal?.aborted) {
      requestStop(job);
      stopAsked ??= performance.now();
      if (performance.now() - stopAsked > STOP_WAIT_MS) return closeForSupervisor(job, 'stopped', 0);
    }
    const unlock = !isLocked(callerLock(folder)) && tryLock(supervisorLock(folder));
    if (unlock) return closeForSupervisor<Report>(job, signal?.aborted ? 'stopped' : 'lost').finally(unlock);
  }
}

/** A job whose record is damaged may still be running, and its supervisor will still tell how it ended. */
async function awaitUnrecordedJob<Report>(folder: string, signal?: AbortSignal): Promise<JobResult<Report>> {
  let deadline = Infinity;
  while (existsSync(supervisorLock(folder)) && isLocked(supervisorLock(folder)) && performance.now() < deadline) {
    if (signal?.aborted && deadline === Infinity) {
      removeRunFlags(folder);
      deadline = performance.now() + STOP_WAIT_MS;
    }
    await sleep(POLL_MS);
  }
  return readResult<Report>(folder) ?? { end: 'lost', elapsedMs: 0, tail: '' };
}

/** When this returns, the job's processes are gone and its result is recorded. */
export async function stopJob(folder: string): Promise<void> {
  await awaitJob(folder, AbortSignal.abort());
}

/** Ends a job whose supervisor will not. Without its flag file, the job can no longer start. */
async function closeForSupervisor<Report>(
  job: JobRecord,
  end: 'lost' | 'stopped',
  graceMs?: number,
): Promise<JobResult<Report>> {
  requestStop(job);
  const recorded = readResult<Report>(job.folder);
  if (recorded) return recorded;
  const { rootProcess } = readJob(job.folder) ?? job;
  await killTree({ marker: job.marker, rootProcess }, graceMs);
  const result = {
    end,
    elapsedMs: 0,
    tail: rootProcess ? trimToLastLines(readIfThere(job.log)?.toString() ?? '') : '',
  };
  closeJob(job, result);
  return result;
}
