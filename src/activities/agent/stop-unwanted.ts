import { stopJob } from '../../lib/process/job.js';
import { getRecord, type RunState } from '../../run/run-state.js';
import type { StoredRun } from '../../run/store.js';
import type { Needs } from '../services.js';

const POLL_MS = 250;

/**
 * Ends a task's agent when `steer --restart` asks, which spends no attempt. In a fleet no activity may be waiting for the
 * agent, so this also ends one that has been given up, or whose run has stopped.
 */
export async function stopWhenUnwanted<T>(
  { stored }: Needs<'stored'>,
  { key, job }: { key: string; job: string },
  folder: string,
  ended: Promise<T>,
): Promise<T> {
  const timer = setInterval(() => {
    const run = readState(stored);
    const { state, job: latest } = getRecord(run, key);
    const mustRestart = state.kind === 'running' && state.mustRestart;
    if (!mustRestart && latest === job && !run.stopRequested && !run.ending) return;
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
