import { killOwned } from '../../lib/process/kill-owned.js';
import type { Ending } from '../../run/event-parts.js';
import { countTasks, listRunningAgents } from '../../run/run-state.js';
import { withGitStopSignal } from '../../workspace/git/deadline.js';
import { rejoinOrderQuestion } from '../agent/ask-order.js';
import { rejoinAgent, type AgentNeeds } from '../agent/run-agent.js';
import { describeFault } from '../faults.js';
import { finishRun, type FinishNeeds } from './finish.js';

/** Ends every process of a run, saves its agents' files, and gives its ending. Needs no Temporal server. */
export function shutDown(run: AgentNeeds & FinishNeeds): Promise<Ending> {
  run.stop.stopWorker();
  return withGitStopSignal(run.stop.signal, () => saveAndEnd(run));
}

async function saveAndEnd(run: AgentNeeds & FinishNeeds): Promise<Ending> {
  const { stored, recorder, backend, stop } = run;
  const running = listRunningAgents(recorder.state).filter(({ machine }) => machine === backend.machine);
  // Files that cannot be saved now stay in their lane, which the next worker saves first.
  await Promise.allSettled([
    ...running.map(({ task }) => rejoinAgent(run, task, stop.signal)),
    rejoinOrderQuestion(run, stop.signal),
  ]);
  await run.singleFlight.drain();
  const ending = await finishRun(run, { cancelled: true }).catch((error: unknown): Ending => {
    const message = run.redactor.redact(describeFault(error));
    const halted: Ending = { kind: 'halted', message, ...countTasks(recorder.state) };
    stored.journal.appendOrRemember({ type: 'run-ended', ending: halted });
    return halted;
  });
  await run.tipLock.waitForUnlock();
  run.repository.close();
  // On a full disk the processes end, but recording that fails.
  await Promise.allSettled(Object.values(stored.owners).map((owner) => killOwned(owner)));
  return ending;
}
