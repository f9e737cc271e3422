// Hosts a run's worker in this process, so that agents get the user's own environment.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { createRunActivities } from '../activities/run.js';
import { endProcesses } from '../process/sweep.js';
import type { Ending } from '../run/events.js';
import type { StoredRun } from '../run/store.js';
import { keepServerAlive, workflowUrl, type Temporal } from '../server/connect.js';
import { causeOf, DISK_FULL, isLowOnSpace } from '../steps/fault.js';
import { LocalSite } from '../steps/local-site.js';
import { OpenRun } from '../steps/open-run.js';
import { recordStart } from '../steps/start.js';
import { windDown } from '../steps/wind-down.js';
import { hostWorker } from '../worker.js';
import { carryOn, connectClient } from './connection.js';
import { closeWorkflow, lookAgain, startWorkflow, waitForWorkflow } from './workflow.js';

const WATCH_MS = 100;
/** How long a workflow gets to end by itself once the run has. */
const CLOSING_MS = 600;

/** The caller holds the run's lock. Resolves once the start is recorded; `ended` when no process of the run is left. */
export async function hostRun(
  stored: StoredRun,
  temporal: Temporal,
  notices: string[],
): Promise<{ ended: Promise<Ending>; stop?: () => void }> {
  await endProcesses(stored.owners.chores);
  const run = await OpenRun.open(stored, (run) => new LocalSite(run));
  try {
    await recordStart(run, workflowUrl(temporal, stored.manifest.workflowId), notices);
  } catch (error) {
    run.halt(causeOf(error));
    return { ended: windDown(run) };
  }
  return { ended: host(run, temporal), stop: () => run.stopping.abort() };
}

async function host(run: OpenRun, temporal: Temporal): Promise<Ending> {
  const client = connectClient(temporal);
  const cleanUps = [keepServerAlive(run.settings), relayGuidance(run, client)];
  const served = serve(run, temporal, client).catch((error: unknown) => {
    if (!run.isStopping) run.halt(causeOf(error));
  });
  await Promise.race([served, aborted(run.stopping.signal)]);
  const ending = await windDown(run);

  // The ending is on record, so nothing below is worth keeping the user waiting for.
  const atMost = (step: Promise<unknown>): Promise<unknown> =>
    Promise.race([step.catch(() => undefined), sleep(CLOSING_MS, undefined, { ref: false })]);
  await atMost(served);
  await atMost(closeWorkflow(client, run.manifest));
  for (const cleanUp of cleanUps) cleanUp();
  await atMost(client.connection.close());
  run.repository.close();
  return ending;
}

/** Returns when the workflow has closed. */
async function serve(run: OpenRun, temporal: Temporal, client: Client): Promise<void> {
  const { manifest } = run;
  const isCarriedOn = await carryOn(client, manifest.workflowId).catch(() => false);
  if (isCarriedOn) await lookAgain(client, run.manifest);
  else await startWorkflow(client, manifest, 'TERMINATE_EXISTING');

  const activities = createRunActivities(async (id) => (id === manifest.id ? run : undefined));
  const worker = await hostWorker({ temporal, taskQueue: manifest.taskQueue, activities });
  try {
    await Promise.race([waitForWorkflow(client, manifest, run.stopping.signal), worker.running]);
  } finally {
    void worker.stop().catch(() => undefined);
  }
}

/** Commands only write to the journal. This tells the workflow, and also watches the disk. Gives its off switch. */
function relayGuidance(run: OpenRun, client: Client): () => void {
  let relayed = run.ledger.guidance;
  let isRelaying = false;
  const relay = (guidance: number): void => {
    isRelaying = true;
    lookAgain(client, run.manifest)
      .then(
        () => (relayed = guidance),
        () => undefined,
      )
      .finally(() => (isRelaying = false));
  };
  run.stopping.signal.addEventListener('abort', () => relay(relayed));
  const timer = setInterval(() => {
    try {
      const { guidance, stopRequested } = run.ledger;
      if (stopRequested) run.stopping.abort();
      if (guidance !== relayed && !isRelaying) relay(guidance);
      if (!run.isStopping && [run.stored.path(), run.repository.commonDir].some(isLowOnSpace)) run.halt(DISK_FULL);
    } catch (error) {
      run.halt(causeOf(error));
    }
  }, WATCH_MS);
  return () => clearInterval(timer);
}

const aborted = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener('abort', resolve)));
