import { countTasks } from '../../run/run-state.js';
import type { StoredRun } from '../../run/store.js';
import { closeIfReachable, waitForWorkers } from '../backend/stopping.js';
import { countWorkers, pullNow, sendToFleet } from './remote-runs.js';

/** With no worker to record the ending, this does. One that comes later finds it, and does nothing. */
export async function stopFleet(run: StoredRun): Promise<void> {
  const hasWorkers = (await countWorkers(run)) !== 0;
  if (hasWorkers) await waitForWorkers(() => pullNow(run).then(() => !run.journal.state.ending));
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
