import type { StoredRun } from '../run/store.js';
import { loadBackend } from './backend/load.js';

/**
 * Ends every process of a run, with or without a live worker. Files are kept, and the run can be resumed.
 * Rejects if something may still be running.
 */
export async function stopRun(run: StoredRun): Promise<void> {
  const backend = await loadBackend(run.manifest);
  await backend.refresh(run);
  if (run.journal.state.ending) return;
  await backend.send(run, { type: 'stop-requested' });
  await backend.stop(run);
}
