// The keeper: a detached process that runs its caller's jobs. If the caller dies, it sees them to their end and exits.
import { messageOf } from '../support/errors.js';
import { withLock } from '../support/lock.js';
import type { Answer, Order } from './keeper-link.js';
import { isWanted, keeperLock } from './records.js';
import { stockPipes } from './stdio.js';
import { supervise } from './supervise.js';

const terminated = new AbortController();

process.on('SIGHUP', () => {});
process.on('SIGINT', () => {});
process.on('SIGTERM', () => {
  terminated.abort();
  if (process.connected) process.disconnect();
});
process.on('message', (order: Order) => void keep(order));
stockPipes();

async function keep({ spec, job }: Order): Promise<void> {
  const answer: Answer = { marker: job.marker };
  try {
    // Whoever declares the job lost withdraws it under this lock, so it cannot start afterwards.
    await withLock(keeperLock(job.folder), async () => {
      if (isWanted(job)) await supervise(spec, job, terminated.signal);
    });
  } catch (error) {
    answer.fault = { message: messageOf(error), code: (error as NodeJS.ErrnoException).code };
  }
  // The caller may have died.
  process.send?.(answer, () => {});
}
