import { setTimeout as sleep } from 'node:timers/promises';
import { endProcesses } from '../process/sweep.js';
import type { StoredRun } from '../run/store.js';
import { tryLock } from '../support/lock.js';
import { isLive } from '../views/status.js';
import { refreshRun } from './find.js';
import { guide } from './guide.js';

const PATIENCE_MS = { local: 2000, fleet: 15_000 };

/** Ends every process of a run, with or without a live worker. Files are kept, and the run can be resumed. */
export async function stopRun(run: StoredRun): Promise<void> {
  await refreshRun(run);
  if (run.journal.ledger.ending) return;
  await guide(run, { type: 'stop-requested' });

  await (run.manifest.fleet ? stopFleet(run) : stopHere(run));
}

async function untilEnded(run: StoredRun, patienceMs: number): Promise<void> {
  for (const deadline = Date.now() + patienceMs; isLive(run) && Date.now() < deadline; await refreshRun(run))
    await sleep(25);
}

async function stopHere(run: StoredRun): Promise<void> {
  // A worker that sleeps or hangs cannot end its agents, so that is not left to it.
  await Promise.all([endProcesses(run.owners.agents), untilEnded(run, PATIENCE_MS.local)]);
  await endProcesses(run.owners.chores);
  if (!run.journal.refresh().ending) await windDownAlone(run);
}

/** With no worker to record the ending, this does. One that comes later finds it, and does nothing. */
async function stopFleet(run: StoredRun): Promise<void> {
  const { fleetWorkers, tellFleet } = await import('./fleet.js');
  if ((await fleetWorkers(run)) !== 0) await untilEnded(run, PATIENCE_MS.fleet);
  const { ledger } = run.journal;
  if (ledger.ending) return;
  await tellFleet(run, {
    type: 'run-ended',
    ending: { kind: 'stopped', message: 'Stopped while no worker answered.', ...ledger.counts() },
  });
  await closeIfReachable(run);
}

/** The next `resume` copes with a workflow that is still open. */
async function closeIfReachable(run: StoredRun): Promise<void> {
  const [{ withClient }, { closeWorkflow }] = await Promise.all([import('./fleet.js'), import('./workflow.js')]);
  await withClient(run, (client) => closeWorkflow(client, run.manifest)).catch(() => undefined);
}

async function windDownAlone(run: StoredRun): Promise<void> {
  const unlock = tryLock(run.lockPath);
  if (!unlock) return;
  const [{ OpenRun }, { LocalSite }, { windDown }] = await Promise.all([
    import('../steps/open-run.js'),
    import('../steps/local-site.js'),
    import('../steps/wind-down.js'),
  ]);
  try {
    await windDown(await OpenRun.open(run, (opened) => new LocalSite(opened)));
    await closeIfReachable(run);
  } finally {
    unlock();
  }
}
