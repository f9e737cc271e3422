import { endProcesses } from '../process/sweep.js';
import type { Ending } from '../run/events.js';
import { rejoinAgent } from './agent.js';
import { causeOf } from './fault.js';
import { finishRun } from './finish.js';
import type { OpenRun } from './open-run.js';

/** Ends every process of a run, saves its agents' files, and gives its ending. Needs no Temporal server. */
export async function windDown(run: OpenRun): Promise<Ending> {
  run.stopping.abort();
  const running = [...run.ledger.records.values()].filter(({ running }) => running?.machine === run.site.machine);
  // Files that cannot be saved now stay in their lane, which the next worker saves first.
  await Promise.allSettled(running.map((record) => rejoinAgent(run, record, run.stopping.signal)));
  await run.settled();
  const ending = await finishRun(run, { cancelled: true }).catch((error: unknown): Ending => {
    const { ledger } = run.stored.journal;
    const ending = { kind: 'halted', message: causeOf(error), ...ledger.counts() } as const;
    ledger.apply({ type: 'run-ended', ending, at: Date.now() });
    return ending;
  });
  await run.tipTurn.waitForUnlock();
  run.repository.close();
  // On a full disk the processes end, but recording that fails.
  await Promise.allSettled(Object.values(run.stored.owners).map((owner) => endProcesses(owner)));
  return ending;
}
