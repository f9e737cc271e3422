// Hosts a run's worker in this process, so that agents get the user's own environment.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { createRunActivities } from '../activities/index.js';
import { killOwned } from '../lib/process/kill-owned.js';
import type { Ending } from '../run/events.js';
import type { StoredRun } from '../run/store.js';
import { keepServerAlive, workflowUrl, type Temporal } from '../temporal/connect.js';
import { describeFault, DISK_FULL, isLowOnSpace } from '../activities/faults.js';
import { LocalBackend } from '../activities/backend/local.js';
import { RunContext } from '../activities/context.js';
import { recordStart } from '../activities/state/start.js';
import { shutDown } from '../activities/state/shutdown.js';
import { hostWorker } from '../worker.js';
import { reattachWorkflow, connectClient } from '../temporal/client.js';
import { closeWorkflow, wakeWorkflow, startWorkflow, waitForWorkflow } from '../temporal/run-workflow.js';

const WATCH_MS = 100;
/** How long a workflow gets to end by itself once the run has. */
const CLOSING_MS = 600;

/** The caller holds the run's lock. Resolves once the start is recorded; `ended` when no process of the run is left. */
export async function hostRun(
  stored: StoredRun,
  temporal: Temporal,
  notices: string[],
): Promise<{ ended: Promise<Ending>; stop?: () => void }> {
  await killOwned(stored.owners.chores);
  const run = await RunContext.open(stored, (run) => new LocalBackend(run));
  try {
    await recordStart(run, workflowUrl(temporal, stored.manifest.workflowId), notices);
  } catch (error) {
    run.halt(describeFault(error));
    return { ended: shutDown(run) };
  }
  return { ended: host(run, temporal), stop: () => run.stopping.abort() };
}

async function host(run: RunContext, temporal: Temporal): Promise<Ending> {
  const client = connectClient(temporal);
  const cleanUps = [keepServerAlive(run.settings), relayCommands(run, client)];
  const served = serve(run, temporal, client).catch((error: unknown) => {
    if (!run.isStopping) run.halt(describeFault(error));
  });
  await Promise.race([served, aborted(run.stopping.signal)]);
  const ending = await shutDown(run);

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
async function serve(run: RunContext, temporal: Temporal, client: Client): Promise<void> {
  const { manifest } = run;
  const isReattached = await reattachWorkflow(client, manifest.workflowId).catch(() => false);
  if (isReattached) await wakeWorkflow(client, run.manifest);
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
function relayCommands(run: RunContext, client: Client): () => void {
  let relayed = run.state.commandCount;
  let isRelaying = false;
  const relay = (commandCount: number): void => {
    isRelaying = true;
    wakeWorkflow(client, run.manifest)
      .then(
        () => (relayed = commandCount),
        () => undefined,
      )
      .finally(() => (isRelaying = false));
  };
  run.stopping.signal.addEventListener('abort', () => relay(relayed));
  const timer = setInterval(() => {
    try {
      const { commandCount, stopRequested } = run.state;
      if (stopRequested) run.stopping.abort();
      if (commandCount !== relayed && !isRelaying) relay(commandCount);
      if (!run.isStopping && [run.stored.path(), run.repository.commonDir].some(isLowOnSpace)) run.halt(DISK_FULL);
    } catch (error) {
      run.halt(describeFault(error));
    }
  }, WATCH_MS);
  return () => clearInterval(timer);
}

const aborted = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener('abort', resolve)));
