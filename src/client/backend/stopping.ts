// What stopping a run takes on a laptop and on a fleet alike.
import { setTimeout as sleep } from 'node:timers/promises';
import type { StoredRun } from '../../run/store.js';

/** Time for a worker to save its agents' files, although some of its git commands may hang. */
const TIMEOUT_MS = 15_000;

/** Gives the workers of a run that is stopping their time to end. */
export async function waitForWorkers(areBusy: () => boolean | Promise<boolean>): Promise<void> {
  for (const deadline = Date.now() + TIMEOUT_MS; (await areBusy()) && Date.now() < deadline;) await sleep(25);
}

/** The next `resume` copes with a workflow that is still open. */
export async function closeIfReachable(run: StoredRun): Promise<void> {
  const { closeWorkflow } = await import('../../worker/close-workflow.js');
  await closeWorkflow(run).catch(() => undefined);
}
