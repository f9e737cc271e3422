import { killOwned } from '../../lib/process/kill-owned.js';
import type { Ending } from '../../run/events.js';
import { rejoinAgent } from '../agent/run-agent.js';
import { describeFault } from '../faults.js';
import { finishRun } from './finish.js';
import type { RunContext } from '../context.js';

/** Ends every process of a run, saves its agents' files, and gives its ending. Needs no Temporal server. */
export async function shutDown(run: RunContext): Promise<Ending> {
  run.stopping.abort();
  const running = [...run.state.records.values()].filter(({ running }) => running?.machine === run.backend.machine);
  // Files that cannot be saved now stay in their lane, which the next worker saves first.
  await Promise.allSettled(running.map((record) => rejoinAgent(run, record, run.stopping.signal)));
  await run.drain();
  const ending = await finishRun(run, { cancelled: true }).catch((error: unknown): Ending => {
    const { state } = run.stored.journal;
    const ending = { kind: 'halted', message: describeFault(error), ...state.counts() } as const;
    state.apply({ type: 'run-ended', ending, at: Date.now() });
    return ending;
  });
  await run.tipLock.waitForUnlock();
  run.repository.close();
  // On a full disk the processes end, but recording that fails.
  await Promise.allSettled(Object.values(run.stored.owners).map((owner) => killOwned(owner)));
  return ending;
}
