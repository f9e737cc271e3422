import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from '../lib/lock.js';
import { killOwned, listOwned } from '../lib/process/kill-owned.js';
import { isLive } from '../reporting/status.js';
import { countTasks } from '../run/run-state.js';
import type { StoredRun } from '../run/store.js';
import { refreshRun } from './find.js';
import { sendCommand } from './steer.js';

/** Time for a worker to save its agents' files, although some of its git commands may hang. */
const TIMEOUT_MS = 15_000;

/**
 * Ends every process of a run, with or without a live worker. Files are kept, and the run can be resumed.
 * Rejects if something may still be running.
 */
export async function stopRun(run: StoredRun): Promise<void> {
  await refreshRun(run);
  if (run.journal.state.ending) return;
  await sendCommand(run, { type: 'stop-requested' });

  await (run.manifest.fleet ? stopFleet(run) : stopHere(run));
}

async function waitWhile(run: StoredRun, isBusy: () => boolean): Promise<void> {
  for (const deadline = Date.now() + TIMEOUT_MS; isBusy() && Date.now() < deadline; await refreshRun(run))
    await sleep(25);
}

async function stopHere(run: StoredRun): Promise<void> {
  // A worker that sleeps or hangs cannot end its agents, so that is not left to it.
  await Promise.all([killOwned(run.owners.agents), waitWhile(run, () => run.hasLiveWorker())]);
  await killOwned(run.owners.commands);
  if (!run.journal.refresh().ending) await shutDownWithoutWorker(run);

  if (run.hasLiveWorker())
    throw new Error(
      "The run's worker does not answer, and may be suspended. Its agents and checks were ended. " +
        'Bring it back with `fg`, or end its process and run `ralph-temporal stop` again.',
    );
  const left = Object.values(run.owners).flatMap(listOwned);
  if (left.length) throw new Error(`These processes of the run could not be ended: ${left.join(', ')}.`);
}

/** With no worker to record the ending, this does. One that comes later finds it, and does nothing. */
async function stopFleet(run: StoredRun): Promise<void> {
  const { fleetWorkers, sendToFleet } = await import('./fleet/remote-runs.js');
  const hasWorkers = (await fleetWorkers(run)) !== 0;
  if (hasWorkers) await waitWhile(run, () => isLive(run));
  const { state } = run.journal;
  if (state.ending) return;
  await sendToFleet(run, {
    type: 'run-ended',
    ending: { kind: 'stopped', message: 'Stopped while no worker answered.', ...countTasks(state) },
  });
  await closeIfReachable(run);
  if (hasWorkers)
    throw new Error('The run is recorded as stopped, but no worker answered, so its agents may still be running.');
}

/** The next `resume` copes with a workflow that is still open. */
async function closeIfReachable(run: StoredRun): Promise<void> {
  const { closeWorkflow } = await import('../worker/close-workflow.js');
  await closeWorkflow(run).catch(() => undefined);
}

async function shutDownWithoutWorker(run: StoredRun): Promise<void> {
  const unlock = tryLock(run.lockPath);
  if (!unlock) return;
  const [{ openLocalServices }, { shutDown }] = await Promise.all([
    import('../activities/open-services.js'),
    import('../activities/state/shutdown.js'),
  ]);
  try {
    await shutDown(await openLocalServices(run));
    await closeIfReachable(run);
  } finally {
    unlock();
  }
}
