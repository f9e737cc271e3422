import { setTimeout as sleep } from 'node:timers/promises';
import { buildRunSummary } from '../activities/state/ui-labels.js';
import type { Ending } from '../run/event-parts.js';
import { readSettingsInForce } from '../run/run-settings.js';
import { countTasks, type RunState } from '../run/run-state.js';
import type { StoredRun } from '../run/store.js';
import { connectClient } from '../temporal/client.js';
import { findTemporal } from '../temporal/connect.js';
import { reportEnding, waitForWorkflow } from '../temporal/run-workflow.js';
import { hostWorker } from '../worker.js';

/** A workflow task that the dead worker had taken is handed on only after ten seconds. */
const CLOSING_MS = 15_000;

/**
 * Closes the workflow of a run that was ended with no worker. Terminating it would leave its state at running, so a
 * worker that takes no activities lets it close by itself.
 */
export async function closeWorkflow(stored: StoredRun): Promise<void> {
  const { manifest, journal } = stored;
  const ending = findEnding(journal.refresh());
  if (!ending) return;
  const settings = readSettingsInForce(stored);
  const temporal = await findTemporal(settings);
  if (!temporal) return;
  const client = connectClient(temporal);
  try {
    if (!(await reportEnding(client, manifest, buildRunSummary(journal.state, settings, ending)))) return;
    const worker = await hostWorker({ temporal, taskQueue: manifest.taskQueue, activities: {} });
    await Promise.race([
      waitForWorkflow(client, manifest, AbortSignal.abort()),
      sleep(CLOSING_MS, undefined, { ref: false }),
    ]);
    await worker.stop();
  } finally {
    await client.connection.close();
  }
}

/** A worker may have died between a stop or a halt and the ending that follows from it. */
function findEnding(state: RunState): Ending | undefined {
  if (state.ending) return state.ending;
  if (state.stopRequested) return { kind: 'stopped', message: 'Stopped.', ...countTasks(state) };
  return state.halt && { kind: 'halted', message: state.halt.message, ...countTasks(state) };
}
