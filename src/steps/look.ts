import type { InFlight, Outlook, ReadyTask } from '../contract.js';
import type { Plan, Task } from '../plan/types.js';
import type { TaskOutline } from '../run/events.js';
import { oneLine } from '../support/text.js';
import { judgeOpenFailures } from './failure.js';
import { limitsOf } from './limits.js';
import type { OpenRun } from './open-run.js';
import { agentFor, standingOf, tasksReady } from './standing.js';
import { adoptBranch, currentTip } from './tip.js';
import { labelOf, tableOf } from './web-ui.js';

/** Brings the tip, the user's branch and the journal up to date with each other. */
export function catchUp(run: OpenRun): Promise<{ tip: string; plan: Plan }> {
  return run.tipTurn.runExclusive(async () => {
    await adoptBranch(run);
    await run.site.publish();
    const tip = await currentTip(run);
    const plan = await run.plans.at(tip);
    recordPlan(run, plan);
    return { tip, plan };
  });
}

export async function look(run: OpenRun, { working, stacked }: InFlight): Promise<Outlook> {
  const { tip, plan } = await catchUp(run);
  const { ledger, settings } = run;
  const underWay = [...ledger.records.values()].filter(({ key, running }) => running && !working.includes(key));
  const busy = [
    ...working.filter((key) => !stacked.includes(key)),
    ...underWay.map(({ key }) => key),
    ...judgeOpenFailures(run, working),
  ];

  const describe = (task: Pick<Task, 'key'> & Partial<Task>, needs: string[]): ReadyTask => {
    const standing = standingOf(ledger, settings, task, stacked);
    const isUnderWay = Boolean(ledger.record(task.key).running);
    const notBefore =
      standing.next && standing.next !== 'queue' && !isUnderWay
        ? agentFor(ledger, settings, standing.next).notBefore
        : undefined;
    return { ...labelOf(run, task.key), ...standing, needs, underWay: isUnderWay, notBefore };
  };
  // Finished work goes first: it needs no agent, so no limit holds it back.
  const open = tasksReady(run, plan, stacked, busy);
  const best = (isFinished: boolean): ReadyTask[] =>
    open
      .filter(({ task }) => Boolean(ledger.records.get(task.key)?.finished) === isFinished)
      .slice(0, settings.parallel)
      .map(({ task, needs }) => describe(task, needs));

  return {
    tip,
    ready: [
      ...underWay.map(({ key, running }) => describe({ key }, running?.needs ?? [])),
      ...best(true),
      ...best(false),
    ],
    limits: limitsOf(run),
    paused: ledger.paused,
    halted: Boolean(ledger.halt),
    stopping: run.isStopping,
    guidance: ledger.guidance,
    ...ledger.counts(),
    table: tableOf(run, plan),
  };
}

/** Views read the plan from the journal, so it goes there whenever it changes by anything but a landing. */
function recordPlan(run: OpenRun, plan: Plan): void {
  const { ledger, settings } = run;
  const isLeftOut = (task: Task): boolean => task.optional && !settings.optional_tasks;
  const known = [...ledger.tasks.values()];
  const isKnown = (task: Task, outline?: TaskOutline): boolean =>
    outline?.key === task.key &&
    outline.id === task.id &&
    outline.done === task.done &&
    outline.wording === task.wording &&
    outline.leftOut === isLeftOut(task) &&
    String(outline.dependsOn) === String(task.dependsOn);
  if (known.length === plan.tasks.length && plan.tasks.every((task, place) => isKnown(task, known[place]))) return;
  const tasks = plan.tasks.map((task) => {
    const { key, id, done, dependsOn, stage, wording } = task;
    return {
      key,
      id,
      title: oneLine(run.titleOf(task), 200),
      done,
      dependsOn,
      stage,
      wording,
      leftOut: isLeftOut(task),
    };
  });
  run.note({ type: 'plan-read', tasks, declaresOrder: plan.declaresOrder });
}
