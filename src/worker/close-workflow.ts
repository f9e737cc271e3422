import { setTimeout as sleep } from 'node:timers/promises';
import { buildRunSummary } from '../activities/state/ui-labels.js';
import { readSettingsInForce } from '../run/run-settings.js';
import type { StoredRun } from '../run/store.js';
import { connectClient } from '../temporal/client.js';
import { findTemporal } from '../temporal/connect.js';
import { reportEnding, waitForWorkflow } from '../temporal/run-workflow.js';
import { hostWorker } from '../worker.js';

const CLOSING_MS = 5000;

/**
 * Closes the workflow of a run that was ended with no worker. Terminating it would leave its state at running, so a
 * worker that takes no activities lets it close by itself.
 */
export async function closeWorkflow(stored: StoredRun): Promise<void> {
  const { manifest, journal } = stored;
  const settings = readSettingsInForce(stored);
  const { ending } = journal.refresh();
  const temporal = await findTemporal(settings);
  if (!ending || !temporal) return;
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
