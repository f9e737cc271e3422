import { setTimeout as sleep } from 'node:timers/promises';
import { endProcesses } from '../process/sweep.js';
import type { StoredRun } from '../run/store.js';
import { tryLock } from '../support/lock.js';
import { refreshRun } from './find.js';
import { guide } from './guide.js';

const PATIENCE_MS = { local: 2000, fleet: 10_000 };

/** Ends every process of a run, with or without a live worker. Files are kept, and the run can be resumed. */
export async function stopRun(run: StoredRun): Promise<void> {
  await refreshRun(run);
  const { ledger } = run.journal;
  const { fleet } = run.manifest;
  if (ledger.ending) return;
  await guide(run, { type: 'stop-requested' });

  // A worker that sleeps or hangs cannot end its agents, so that is not left to it.
  const sweeping = endProcesses(run.owners.agents);
  const deadline = Date.now() + PATIENCE_MS[fleet ? 'fleet' : 'local'];
  while (!ledger.ending && (fleet || run.hasLiveWorker()) && Date.now() < deadline) {
    await sleep(25);
    await refreshRun(run);
  }
  await sweeping;
  if (fleet) return;
  await endProcesses(run.owners.chores);
  if (!run.journal.refresh().ending) await windDownAlone(run);
}

async function windDownAlone(run: StoredRun): Promise<void> {
  const unlock = tryLock(run.lockPath);
  if (!unlock) return;
  const [{ OpenRun }, { LocalSite }, { windDown }, { withClient }, { closeWorkflow }] = await Promise.all([
    import('../steps/open-run.js'),
    import('../steps/local-site.js'),
    import('../steps/wind-down.js'),
    import('./fleet.js'),
    import('./workflow.js'),
  ]);
  try {
    await windDown(await OpenRun.open(run, (opened) => new LocalSite(opened)));
    // The next `resume` copes with a workflow that is still open.
    await withClient(run, (client) => closeWorkflow(client, run.manifest)).catch(() => undefined);
  } finally {
    unlock();
  }
}
