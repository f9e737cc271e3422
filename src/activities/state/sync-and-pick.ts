import type { InFlight, Schedule, ReadyTask } from '../../contract.js';
import type { Plan, Task } from '../../plan/types.js';
import type { TaskOutline } from '../../run/events.js';
import { oneLine } from '../../lib/text.js';
import { chargeDeferredFailures } from './charge-attempt.js';
import { computeLimits } from '../../run/budget.js';
import type { RunContext } from '../context.js';
import { pickAgent, computeProgress, tasksReady } from '../../run/next-step.js';
import { adoptBranch, currentTip } from '../commit/tip.js';
import { buildTaskLabel, buildTaskTable } from './ui-labels.js';

/** Brings the tip, the user's branch and the journal up to date with each other. */
export function syncBranch(run: RunContext): Promise<{ tip: string; plan: Plan }> {
  return run.tipLock.runExclusive(async () => {
    await adoptBranch(run);
    await run.backend.publish();
    const tip = await currentTip(run);
    const plan = await run.plans.at(tip);
    recordPlan(run, plan);
    return { tip, plan };
  });
}

export async function syncAndPick(run: RunContext, { working, stacked }: InFlight): Promise<Schedule> {
  const { tip, plan } = await syncBranch(run);
  const { state, settings } = run;
  const underWay = [...state.records.values()].filter(({ key, running }) => running && !working.includes(key));
  const busy = [
    ...working.filter((key) => !stacked.includes(key)),
    ...underWay.map(({ key }) => key),
    ...chargeDeferredFailures(run, working),
  ];

  const describe = (task: Pick<Task, 'key'> & Partial<Task>, needs: string[]): ReadyTask => {
    const progress = computeProgress(state, settings, task, stacked);
    const isUnderWay = Boolean(state.record(task.key).running);
    const notBefore =
      progress.next && progress.next !== 'queue' && !isUnderWay
        ? pickAgent(state, settings, progress.next).notBefore
        : undefined;
    return { ...buildTaskLabel(run, task.key), ...progress, needs, underWay: isUnderWay, notBefore };
  };
  // Finished work goes first: it needs no agent, so no limit holds it back.
  const open = tasksReady(run, plan, stacked, busy);
  const best = (isFinished: boolean): ReadyTask[] =>
    open
      .filter(({ task }) => Boolean(state.records.get(task.key)?.finished) === isFinished)
      .slice(0, settings.parallel)
      .map(({ task, needs }) => describe(task, needs));

  return {
    tip,
    ready: [
      ...underWay.map(({ key, running }) => describe({ key }, running?.needs ?? [])),
      ...best(true),
      ...best(false),
    ],
    limits: computeLimits(run),
    paused: state.paused,
    halted: Boolean(state.halt),
    stopping: run.isStopping,
    guidance: state.commandCount,
    ...state.counts(),
    table: buildTaskTable(run, plan),
  };
}

/** Views read the plan from the journal, so it goes there whenever it changes by anything but a landing. */
function recordPlan(run: RunContext, plan: Plan): void {
  const { state, settings } = run;
  const isLeftOut = (task: Task): boolean => task.optional && !settings.optional_tasks;
  const known = [...state.tasks.values()];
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
      title: oneLine(run.redactTitle(task), 200),
      done,
      dependsOn,
      stage,
      wording,
      leftOut: isLeftOut(task),
    };
  });
  run.record({ type: 'plan-read', tasks, declaresOrder: plan.declaresOrder });
}
