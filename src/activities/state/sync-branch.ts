import { oneLine } from '../../lib/text.js';
import type { Plan, Task } from '../../plan/types.js';
import type { TaskOutline } from '../../run/event-parts.js';
import { inspectCheckout } from '../agent/watch-checkout.js';
import { adoptBranch, publishTip, type TipNeeds } from '../commit/tip.js';
import type { Needs } from '../services.js';

export type SyncNeeds = TipNeeds & Needs<'tipLock' | 'readSettings' | 'redactor'>;

/** Brings the tip, the user's branch and the journal up to date with each other. */
export function syncBranch(run: SyncNeeds): Promise<{ tip: string; plan: Plan }> {
  return run.tipLock.runExclusive(async () => {
    await inspectCheckout(run);
    await adoptBranch(run);
    const tip = await publishTip(run);
    const plan = await run.plans.readAt(tip);
    recordPlan(run, plan);
    return { tip, plan };
  });
}

/** Views read the plan from the journal, so it goes there whenever it changes by anything but a landing. */
function recordPlan({ recorder, redactor, readSettings }: SyncNeeds, plan: Plan): void {
  const { optional_tasks: wantsOptional } = readSettings();
  const isLeftOut = (task: Task): boolean => task.optional && !wantsOptional;
  const known = [...recorder.state.tasks.values()];
  const isKnown = (task: Task, outline?: TaskOutline): boolean =>
    outline?.leftOut === isLeftOut(task) &&
    (['key', 'id', 'done', 'wording', 'stage', 'phase', 'priority'] as const).every(
      (field) => outline[field] === task[field],
    ) &&
    String(outline.dependsOn) === String(task.dependsOn);
  if (known.length === plan.tasks.length && plan.tasks.every((task, place) => isKnown(task, known[place]))) return;

  const tasks = plan.tasks.map((task): TaskOutline => {
    const { key, id, done, dependsOn, stage, phase, priority, wording } = task;
    const title = oneLine(redactor.redactCertain(task.title), 200);
    return { key, id, title, done, dependsOn, stage, phase, priority, wording, leftOut: isLeftOut(task) };
  });
  recorder.record({ type: 'plan-read', tasks, declaresOrder: plan.declaresOrder, format: plan.format });
}
