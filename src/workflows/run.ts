// The rules of the loop:
//  - Only the queue lands anything, and only the very commit that passed the checks.
//  - Nothing that an agent says ends a run. It ends when the plan has nothing more to start.
//  - Each step records what happened in the run's journal, so a new execution can take over from any other.
import {
  ActivityFailure,
  continueAsNew,
  setHandler,
  defineSignal,
  isCancellation,
  workflowInfo,
} from '@temporalio/workflow';
import { WAKE_SIGNAL, type ReadyTask, type RunInput } from '../contract.js';
import { RunningTasks } from './running-tasks.js';
import { decide } from './decide.js';
import { MergeQueue } from './merge-queue.js';
import { ActivityProxies } from './activity-proxies.js';
import { UiStatus } from './ui-status.js';

/** A run lets its lanes drain and continues as new at this length, well short of the 10,000 that Temporal warns at. */
const HISTORY_EVENTS = 6000;

export async function run(input: RunInput): Promise<string> {
  const tasks = new RunningTasks();
  const ui = new UiStatus(input, tasks);
  const activities = new ActivityProxies(input, ui);
  const queue = new MergeQueue(activities, tasks, ui);
  setHandler(defineSignal(WAKE_SIGNAL), () => tasks.wake());

  try {
    for (;;) {
      const wasIdle = tasks.resetWake();
      const schedule = await queue.syncAndPick();
      const isHistoryLong = workflowInfo().historyLength > HISTORY_EVENTS;
      const decision = decide(schedule, {
        ...tasks.count(),
        stacked: queue.stacked(),
        wasIdle,
        isHistoryLong,
        now: Date.now(),
      });

      if (schedule.stopping) tasks.cancel();
      for (const task of decision.start) tasks.launch(task, () => attempt(task));
      ui.setProgress(schedule, decision);

      if (decision.then === 'finish' && !tasks.isWoken) break;
      if (decision.then === 'renew') return await continueAsNew<typeof run>(input);
      await tasks.waitForChange(decision.wakeAt);
    }
  } catch (error) {
    // An activity that gave up has recorded why, so that is an ending like any other.
    if (!isCancellation(error) && !(error instanceof ActivityFailure)) throw error;
  }
  await tasks.cancelAndWait();
  return ui.toWorkflowResult(await activities.finish());

  /** One pass through a task's life. Wherever it ends short of landing, the scheduler picks the task up again. */
  async function attempt(task: ReadyTask): Promise<void> {
    const base = queue.top();
    if (task.next === 'approach') task = await activities.writeApproach(task, base);
    if (task.next === 'approach-review') task = await activities.reviewApproach(task, base);
    if (task.next === 'implement') task = await activities.implement(task, base);
    if (task.next === 'second-opinion') task = await activities.askSecondOpinion(task, base);
    if (task.next === 'queue') await queue.enqueueAndLand(task);
  }
}
