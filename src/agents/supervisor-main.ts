// The supervisor: a detached process that runs its caller's jobs. If the caller dies, it sees them to their end and exits.
import { messageOf } from '../lib/errors.js';
import { withLock } from '../lib/lock.js';
import type { JobReply, JobRequest } from '../lib/process/supervisor-client.js';
import { isWanted, supervisorLock } from '../lib/process/records.js';
import { preallocatePipes } from '../lib/process/stdio.js';
import { supervise } from '../lib/process/supervise.js';
import { createReader } from './output/reader.js';

const terminated = new AbortController();

process.on('SIGHUP', () => {});
process.on('SIGINT', () => {});
process.on('SIGTERM', () => {
  terminated.abort();
  if (process.connected) process.disconnect();
});
process.on('message', (request: JobRequest) => void runRequest(request));
preallocatePipes();

async function runRequest({ spec, job }: JobRequest): Promise<void> {
  const answer: JobReply = { marker: job.marker };
  try {
    // Whoever declares the job lost withdraws it under this lock, so it cannot start afterwards.
    await withLock(supervisorLock(job.folder), async () => {
      if (isWanted(job)) await supervise(spec, job, terminated.signal, createReader);
    });
  } catch (error) {
    answer.fault = { message: messageOf(error), code: (error as NodeJS.ErrnoException).code };
  }
  // The caller may have died.
  process.send?.(answer, () => {});
}
