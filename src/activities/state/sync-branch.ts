import { UsageError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import type { Plan, Task } from '../../plan/types.js';
import type { TaskOutline } from '../../run/event-parts.js';
import { inspectCheckout } from '../agent/watch-checkout.js';
import { adoptBranch, publishTip, type TipNeeds } from '../commit/tip.js';
import { prepareRequestedMerge } from '../merge/prepare-merge.js';
import type { Needs } from '../services.js';
import { addAcceptedProposals } from './add-proposals.js';
import { describeTicksLeftBehind } from './ticks-left-behind.js';

export type SyncNeeds = TipNeeds & Needs<'tipLock' | 'readSettings' | 'redactor'>;

/** Brings the tip, the user's branch and the journal up to date with each other. */
export function syncBranch(run: SyncNeeds): Promise<{ tip: string; plan: Plan }> {
  return run.tipLock.runExclusive(async () => {
    await inspectCheckout(run);
    await adoptBranch(run);
    let tip = await publishTip(run);
    if (await addAcceptedProposals(run)) tip = await publishTip(run);
    await prepareRequestedMerge(run, tip);
    const plan = await run.plans.readAt(tip);
    recordPlan(run, plan);
    const { state } = run.recorder;
    const lost =
      state.rebasedOn && (await describeTicksLeftBehind(run.repository, run.stored.manifest, state, plan, tip));
    if (lost) throw new UsageError(lost);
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
    Boolean(outline.manual) === task.manual &&
    (['key', 'id', 'done', 'wording', 'stage', 'phase', 'priority'] as const).every(
      (field) => outline[field] === task[field],
    ) &&
    String(outline.dependsOn) === String(task.dependsOn);
  if (known.length === plan.tasks.length && plan.tasks.every((task, place) => isKnown(task, known[place]))) return;

  const tasks = plan.tasks.map((task): TaskOutline => {
    const { key, id, done, dependsOn, stage, phase, priority, wording } = task;
    const title = oneLine(redactor.redactCertain(task.title), 200);
    const manual = task.manual || undefined;
    return { key, id, title, manual, done, dependsOn, stage, phase, priority, wording, leftOut: isLeftOut(task) };
  });
  recorder.record({ type: 'plan-read', tasks, declaresOrder: plan.declaresOrder, format: plan.format });
}
