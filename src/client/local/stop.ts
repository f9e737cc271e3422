import { tryLock } from '../../lib/lock.js';
import { killOwned, listOwned } from '../../lib/process/kill-owned.js';
import type { RunFolder } from '../../run/run-folder.js';
import type { StoredRun } from '../../run/store.js';
import { closeIfReachable, waitForWorkers } from '../backend/stopping.js';

export async function stopHere(run: StoredRun): Promise<void> {
  await endProcesses(run);
  if (!run.journal.refresh().ending) await shutDownWithoutWorker(run);
  assertAllEnded(run);
}

export async function endProcesses(run: RunFolder): Promise<void> {
  // A worker that sleeps or hangs cannot end its agents, so that is not left to it.
  await Promise.all([killOwned(run.owners.agents), waitForWorkers(() => run.hasLiveWorker())]);
  await killOwned(run.owners.commands);
}

export function assertAllEnded(run: RunFolder): void {
  if (run.hasLiveWorker())
    throw new Error(
      "The run's worker does not answer, and may be suspended. Its agents and checks were ended. " +
        'Bring it back with `fg`, or end its process and run `ralph-temporal stop` again.',
    );
  const left = Object.values(run.owners).flatMap(listOwned);
  if (left.length) throw new Error(`These processes of the run could not be ended: ${left.join(', ')}.`);
}

async function shutDownWithoutWorker(run: StoredRun): Promise<void> {
  const unlock = tryLock(run.lockPath);
  if (!unlock) return;
  const [{ openLocalServices }, { shutDown }] = await Promise.all([
    import('../../activities/open-services.js'),
    import('../../activities/state/shutdown.js'),
  ]);
  try {
    await shutDown(await openLocalServices(run));
    await closeIfReachable(run);
  } finally {
    unlock();
  }
}
