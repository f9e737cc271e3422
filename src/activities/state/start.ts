import { pickRunSettings } from '../../run/fleet/remote.js';
import { outline } from '../../plan/order.js';
import type { Plan } from '../../plan/types.js';
import type { EventBody, UserCommand } from '../../run/events.js';
import type { RunState } from '../../run/run-state.js';
import { resolveChecks } from '../checks/run-checks.js';
import { syncBranch } from './sync-and-pick.js';
import type { RunContext } from '../context.js';
import { firstChoice, orderOptions } from '../../run/next-step.js';

/** Opens a run, new or not, for work: says what it will use, and takes up what changed while it was closed. */
export async function recordStart(run: RunContext, uiUrl: string | undefined, notices: string[]): Promise<void> {
  const { settings, stored, manifest } = run;
  const isNew = !run.state.started;
  const agent = manifest.fleet ? "each worker's own" : firstChoice(settings, 'implement').tool;
  run.record({
    type: 'run-started',
    agent,
    parallel: settings.parallel,
    uiUrl,
    budgetUsd: settings.budget,
    rules: manifest.fleet ? pickRunSettings(settings) : undefined,
  });

  const from = stored.journal.entries.length;
  const { tip, plan } = await syncBranch(run);
  const events = stored.journal.entries.slice(from).flatMap((entry) => entry.events);
  // The user's own commits may be what a failed task was missing.
  if (events.some((event) => event.type === 'tip-moved' && event.cause === 'others'))
    run.record(...retryFailedTasks(run.state));

  const tips = isNew && !manifest.fleet ? [await aboutChecks(run, tip), ...aboutLanes(run, plan)] : [];
  run.record(...[...notices, ...tips].map((message): EventBody => ({ type: 'notice', message })));
}

export const retryFailedTasks = ({ records }: RunState): UserCommand[] =>
  [...records.values()].filter(({ rest }) => rest === 'failed').map(({ key }) => ({ type: 'retried', task: key }));

async function aboutChecks(run: RunContext, tip: string): Promise<string> {
  const names = (await resolveChecks(run, tip)).map(({ name }) => name);
  return names.length
    ? `Checks: ${names.join('; ')}`
    : 'No checks were found, so tasks land unchecked until the project gains some. --check names one.';
}

function aboutLanes({ settings }: RunContext, plan: Plan): string[] {
  const { order, width } = outline(plan, orderOptions(settings));
  if (settings.parallel > 1 || order.length < 2) return [];
  if (width > 1) return [`Up to ${width} of these tasks can run at once: try --parallel ${Math.min(width, 8)}.`];
  return ["With --parallel 2, each task's checks would overlap the next task's agent."];
}
