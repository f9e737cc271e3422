import type { InFlight, ReadyTask, Schedule } from '../../contract.js';
import type { StartableTask } from '../../plan/order.js';
import type { Task } from '../../plan/types.js';
import { computeLimits } from '../../run/budget.js';
import { assessTasks, computeProgress } from '../../run/next-step.js';
import { pickAgent } from '../../run/pick-agent.js';
import { countTasks, getRecord, listRunningAgents } from '../../run/run-state.js';
import { getFinishedWork } from '../../run/task-state.js';
import { isOrderQuestionDue } from '../agent/ask-order.js';
import type { Needs } from '../services.js';
import { chargeDeferredFailures } from './charge-attempt.js';
import { syncBranch, type SyncNeeds } from './sync-branch.js';
import { buildTaskLabel, buildTaskTable } from './ui-labels.js';

/** Takes in what the user has changed, publishes what has landed, and says which tasks may start. */
export async function syncAndPick(run: SyncNeeds & Needs<'stop'>, { working, stacked }: InFlight): Promise<Schedule> {
  const { tip, plan } = await syncBranch(run);
  const undecided = chargeDeferredFailures(run, working, stacked);
  const { state } = run.recorder;
  const settings = run.readSettings();
  // Their agents outlived the execution that started them.
  const orphans = listRunningAgents(state).filter(({ task }) => !working.includes(task));
  const busy = [...working.filter((key) => !stacked.includes(key)), ...orphans.map(({ task }) => task), ...undecided];

  const describe = ({ task, needs, borrows }: StartableTask<Pick<Task, 'key'>>, underWay: boolean): ReadyTask => {
    const { next, ...progress } = computeProgress(state, settings, task, [...stacked, ...borrows]);
    const notBefore = next && next !== 'queue' && !underWay ? pickAgent(state, settings, next).notBefore : undefined;
    return { ...buildTaskLabel(state, task.key), next, ...progress, needs, underWay, notBefore };
  };
  const { ready } = assessTasks(state, settings, plan, { queued: stacked, busy });
  const best = (isFinished: boolean): ReadyTask[] =>
    ready
      .filter(({ task }) => Boolean(getFinishedWork(getRecord(state, task.key))) === isFinished)
      .slice(0, settings.parallel)
      .map((startable) => describe(startable, false));
  // An agent that is at work has its files already, and whether it may land is asked again when it ends.
  const rejoined = orphans.map(({ task, needs, machine }) => ({
    ...describe({ task: { key: task }, needs, borrows: [] }, true),
    machine,
  }));

  return {
    machine: run.backend.machine,
    tip,
    // Finished work goes first: it needs no agent, so no limit holds it back.
    ready: [...rejoined, ...best(true), ...best(false)],
    limits: computeLimits(state, settings),
    orderQuestion: state.orderQuestion ? 'under-way' : isOrderQuestionDue(state, settings) ? 'due' : undefined,
    orderMachine: state.orderQuestion?.machine,
    paused: state.paused,
    halted: Boolean(state.halt),
    stopping: run.stop.isRunStopping,
    commandCount: state.commandCount,
    ...countTasks(state),
    table: buildTaskTable(state, settings),
  };
}
