// Hosts a run's worker in this process, so that agents get the user's own environment.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { describeFault, DISK_FULL, isLowOnSpace } from '../activities/faults.js';
import { createRunActivities } from '../activities/index.js';
import { openLocalServices } from '../activities/open-services.js';
import type { RunServices } from '../activities/services.js';
import { shutDown } from '../activities/state/shutdown.js';
import { recordAdvice, recordStart } from '../activities/state/start.js';
import { buildRunSummary } from '../activities/state/ui-labels.js';
import { keepAwake } from '../lib/process/keep-awake.js';
import { killOwned } from '../lib/process/kill-owned.js';
import type { Ending } from '../run/event-parts.js';
import { firstChoice } from '../run/pick-agent.js';
import type { StoredRun } from '../run/store.js';
import { connectClient } from '../temporal/client.js';
import { keepServerAlive, workflowUrl, type Temporal } from '../temporal/connect.js';
import {
  continueOrStartWorkflow,
  reportEnding,
  startWorkflow,
  waitForWorkflow,
  wakeWorkflow,
} from '../temporal/run-workflow.js';
import { hostWorker } from '../worker.js';
import { withGitStopSignal } from '../workspace/git/deadline.js';
import { closeWorkflow } from './close-workflow.js';

const WATCH_MS = 100;
/** How long a workflow gets to end by itself once the run has. */
const CLOSING_MS = 1000;
/** How long it gets once it is told to. This passes only on a busy machine, or with the server away. */
const TOLD_TO_CLOSE_MS = 5000;

/** The caller holds the run's lock. Resolves once the start is recorded; `ended` when no process of the run is left. */
export async function hostRun(
  stored: StoredRun,
  temporal: Temporal,
  notices: string[],
): Promise<{ ended: Promise<Ending>; stop?: () => void }> {
  await killOwned(stored.owners.commands);
  await closeWorkflow(stored).catch(() => undefined);
  const run = await openLocalServices(stored);
  // The start may bring the user's branch up to date, which can hang like any git command.
  const watch = setInterval(() => stored.journal.refresh().stopRequested && run.stop.stopWorker(), WATCH_MS);
  const { ending, halt, stopRequested } = stored.journal.state;
  try {
    const isNew = !stored.journal.state.started;
    const agent = firstChoice(run.readSettings(), 'implement').tool;
    const uiUrl = workflowUrl(temporal, stored.manifest.workflowId);
    await withGitStopSignal(run.stop.signal, async () => {
      const synced = await recordStart(run, { agent, uiUrl }, notices);
      if (isNew) await recordAdvice(run, synced);
    });
  } catch (error) {
    run.stop.halt(describeFault(error));
    return { ended: shutDown(run) };
  } finally {
    clearInterval(watch);
  }
  return { ended: host(run, temporal, Boolean(ending ?? halt) || stopRequested), stop: () => run.stop.stopWorker() };
}

async function host(run: RunServices, temporal: Temporal, hadEnded: boolean): Promise<Ending> {
  const client = connectClient(temporal);
  const cleanUps = [keepAwake(), keepServerAlive(run.readSettings()), relayCommands(run, client), watchDisk(run)];
  const served = serve(run, temporal, client, hadEnded).catch((error: unknown) => {
    if (!run.stop.isRunStopping) run.stop.halt(describeFault(error));
  });
  await Promise.race([served, aborted(run.stop.signal)]);
  const ending = await shutDown(run);

  // The ending is on record, so nothing below is worth keeping the user waiting for.
  const waitBriefly = (step: Promise<unknown>, ms = CLOSING_MS): Promise<unknown> =>
    Promise.race([step.catch(() => undefined), sleep(ms, undefined, { ref: false })]);
  await waitBriefly(served);
  // An activity may be waiting for its next try, which the workflow need not wait for.
  const closeNow = async (): Promise<void> => {
    const summary = buildRunSummary(run.recorder.state, run.readSettings(), ending);
    if (await reportEnding(client, run.stored.manifest, summary)) await served;
  };
  await waitBriefly(closeNow(), TOLD_TO_CLOSE_MS);
  for (const cleanUp of cleanUps) cleanUp();
  await waitBriefly(client.connection.close());
  run.repository.close();
  return ending;
}

/** Returns when the workflow has closed. */
async function serve(run: RunServices, temporal: Temporal, client: Client, hadEnded: boolean): Promise<void> {
  const { manifest } = run.stored;
  // An execution that could not be closed after the run ended must not take up the work again.
  await (hadEnded ? startWorkflow(client, manifest, 'TERMINATE_EXISTING') : continueOrStartWorkflow(client, manifest));

  const activities = createRunActivities(async (id) => (id === manifest.id ? run : undefined));
  const worker = await hostWorker({ temporal, taskQueue: manifest.taskQueue, activities });
  try {
    await Promise.race([waitForWorkflow(client, manifest, run.stop.signal), worker.running]);
  } finally {
    void worker.stop().catch(() => undefined);
  }
}

/** Commands only write to the journal. This tells the workflow of them, until the returned function is called. */
function relayCommands(run: RunServices, client: Client): () => void {
  let relayed = run.recorder.state.commandCount;
  let isRelaying = false;
  const relay = (commandCount: number): void => {
    isRelaying = true;
    wakeWorkflow(client, run.stored.manifest)
      .then(
        () => (relayed = commandCount),
        () => undefined,
      )
      .finally(() => (isRelaying = false));
  };
  run.stop.signal.addEventListener('abort', () => relay(relayed));
  return repeatOrHalt(run, () => {
    const { commandCount, stopRequested } = run.stored.journal.refresh();
    if (stopRequested) run.stop.stopWorker();
    if (commandCount !== relayed && !isRelaying) relay(commandCount);
  });
}

const watchDisk = (run: RunServices): (() => void) =>
  repeatOrHalt(run, () => {
    if (!run.stop.isRunStopping && [run.stored.path(), run.repository.commonDir].some(isLowOnSpace))
      run.stop.halt(DISK_FULL);
  });

/** Calls `inspect` until the returned function is called. A fault in it halts the run. */
function repeatOrHalt(run: RunServices, inspect: () => void): () => void {
  const timer = setInterval(() => {
    try {
      inspect();
    } catch (error) {
      run.stop.halt(describeFault(error));
    }
  }, WATCH_MS);
  return () => clearInterval(timer);
}

const aborted = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener('abort', resolve)));
