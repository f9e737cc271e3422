import { stopJob } from '../../lib/process/job.js';
import { getRecord, type RunState } from '../../run/run-state.js';
import type { StoredRun } from '../../run/store.js';
import type { Needs } from '../services.js';

const POLL_MS = 250;

/** Ends a task's agent when `steer --restart` asks. That spends no attempt, and the next one starts from its files. */
export async function stopForRestart<T>(
  { stored }: Needs<'stored'>,
  key: string,
  folder: string,
  ended: Promise<T>,
): Promise<T> {
  const timer = setInterval(() => {
    const { state } = getRecord(readState(stored), key);
    if (state.kind !== 'running' || !state.mustRestart) return;
    clearInterval(timer);
    // If this fails, the agent runs to its end as it would have.
    stopJob(folder).catch(() => undefined);
  }, POLL_MS);
  return ended.finally(() => clearInterval(timer));
}

/** A journal that cannot be read halts the run elsewhere, and must not throw in a timer. */
function readState({ journal }: StoredRun): RunState {
  try {
    return journal.refresh();
  } catch {
    return journal.state;
  }
}
