import type { Settings } from '../../lib/config/schema.js';
import { outline } from '../../plan/order.js';
import { suggestLanes } from '../../plan/suggest-lanes.js';
import type { Plan } from '../../plan/types.js';
import type { EventBody, EventOfType, UserCommand } from '../../run/events.js';
import { orderOptions } from '../../run/next-step.js';
import type { RunState } from '../../run/run-state.js';
import { listChecks, type ListNeeds } from '../checks/list-checks.js';
import type { Needs } from '../services.js';
import { syncBranch, type SyncNeeds } from './sync-branch.js';

type StartEvent = Pick<EventOfType<'run-started'>, 'agent' | 'uiUrl' | 'rules'>;

/** Opens a run, new or not, for work, and takes in what changed while it was closed. */
export async function recordStart(
  run: SyncNeeds,
  start: StartEvent,
  notices: string[],
): Promise<{ tip: string; plan: Plan }> {
  const { recorder, stored } = run;
  const { parallel, budget } = run.readSettings();
  recorder.record({ type: 'run-started', parallel, budgetUsd: budget, ...start });

  const synced = await syncAfterPause(run);
  const damage = stored.journal.describeDamage();
  recorder.record(...[...notices, ...damage].map((message): EventBody => ({ type: 'notice', message })));
  return synced;
}

/** The first sync after a time in which no worker had the run. It gives failed tasks another try if the user has committed. */
export async function syncAfterPause(run: SyncNeeds): Promise<{ tip: string; plan: Plan }> {
  const { recorder } = run;
  const { rebasedOn } = recorder.state;
  const synced = await syncBranch(run);
  // The user's own commits may be what a failed task was missing.
  if (recorder.state.rebasedOn !== rebasedOn) recorder.record(...retryFailedTasks(recorder.state));
  return synced;
}

export const retryFailedTasks = ({ records }: RunState): UserCommand[] =>
  [...records.values()]
    .filter(({ state }) => state.kind === 'failed')
    .map(({ key }) => ({ type: 'retried', task: key }));

/** What a new run on one machine says about its checks and its lanes. */
export async function recordAdvice(
  run: ListNeeds & Needs<'recorder'>,
  { tip, plan }: { tip: string; plan: Plan },
): Promise<void> {
  const names = (await listChecks(run, tip)).map(({ name }) => name);
  const checks = names.length
    ? `Checks: ${names.join('; ')}`
    : 'No checks were found, so tasks land unchecked until the project gains some. --check names one.';
  for (const message of [checks, ...adviseOnLanes(run.readSettings(), plan)]) run.recorder.noticeOnce(message);
}

function adviseOnLanes(settings: Settings, plan: Plan): string[] {
  const { order, width } = outline(plan, orderOptions(settings));
  if (settings.parallel > 1 || order.length < 2) return [];
  if (width > 1) return [`Up to ${width} of these tasks can run at once: try --parallel ${suggestLanes(width)}.`];
  if (!plan.declaresOrder && settings.guess_order)
    return ['With --parallel 4, the agent is asked which tasks need which, and the others run side by side.'];
  return ["With --parallel 2, each task's checks would overlap the next task's agent."];
}
