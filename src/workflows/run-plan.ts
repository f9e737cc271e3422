// The rules of the loop:
//  - Only the queue lands anything, and only the very commit that passed the checks.
//  - Nothing that an agent says ends a run. It ends when the plan has nothing more to start.
//  - Each activity records what happened in the run's journal, so a new execution can take over from any other.
//  - Anyone who reaches the server can send a signal, so a user's commands come through the journal too.
import {
  ActivityFailure,
  continueAsNew,
  defineSignal,
  isCancellation,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import {
  ENDED_SIGNAL,
  WAKE_SIGNAL,
  type ReadyTask,
  type RunInput,
  type RunSummary,
  type Schedule,
} from '../contract.js';
import { ActivityProxies } from './activity-proxies.js';
import { decide, type Decision } from './decide.js';
import { MergeQueue } from './merge-queue.js';
import { RunningTasks } from './running-tasks.js';
import { UiStatus } from './ui-status.js';

export async function runPlan(input: RunInput): Promise<RunSummary> {
  const tasks = new RunningTasks();
  const ui = new UiStatus(input, tasks);
  const activities = new ActivityProxies(input, ui);
  const queue = new MergeQueue(activities, tasks, ui);
  setHandler(defineSignal(WAKE_SIGNAL), () => tasks.wake());
  const endedElsewhere = new Promise<RunSummary>((end) =>
    setHandler(defineSignal<[unknown]>(ENDED_SIGNAL), (summary) => void (isSummary(summary) && end(summary))),
  );
  return ui.close(await Promise.race([workThroughPlan().catch(ignoreEnding).then(finish), endedElsewhere]));

  async function workThroughPlan(): Promise<void> {
    void tasks.runInBackground(() => activities.rehearse());
    for (;;) {
      const { start, asksOrder, orderMachine, then, wakeAt } = await decideNext(input, tasks, queue, ui);
      for (const task of start) tasks.launch(task, () => attempt(task));
      if (asksOrder) tasks.askBeside(() => activities.askOrder(orderMachine));
      if (then === 'finish' && !tasks.isWoken) return;
      if (then === 'continue-as-new') {
        // Agents and checks work on meanwhile, and the next execution joins them.
        await queue.close();
        ui.setState('continued');
        await continueAsNew<typeof runPlan>(input);
      }
      await tasks.waitForChange(wakeAt);
    }
  }

  /** One pass through a task's life. If it fails or has to wait for its turn, the scheduler picks the task up again. */
  async function attempt(task: ReadyTask): Promise<void> {
    const base = queue.top();
    if (task.next === 'approach') task = await activities.writeApproach(task, base);
    if (task.next === 'approach-review') task = await activities.reviewApproach(task, base);
    if (task.next === 'implement') task = await activities.implement(task, base);
    if (task.next === 'second-opinion') task = await activities.askSecondOpinion(task, base);
    if (task.next === 'queue') await queue.enqueueAndLand(task);
  }

  async function finish(): Promise<RunSummary> {
    await tasks.cancelAndWait();
    return activities.finish();
  }
}

async function decideNext(
  input: RunInput,
  tasks: RunningTasks,
  queue: MergeQueue,
  ui: UiStatus,
): Promise<Decision & Pick<Schedule, 'orderMachine'>> {
  const wasIdle = tasks.resetWake();
  const wasAsking = tasks.isAsking;
  const schedule = await queue.syncAndPick();
  if (schedule.stopping) tasks.cancel();
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  const decision = decide(schedule, {
    ...tasks.count(),
    stacked: queue.stacked(),
    wasIdle,
    wasAsking,
    isHistoryLong: continueAsNewSuggested || historyLength > (input.maxHistoryEvents ?? Infinity),
    now: Date.now(),
  });
  ui.setProgress(schedule, decision);
  return { ...decision, orderMachine: schedule.orderMachine };
}

/** The Web UI lets anyone send the signal with other data or none, on which the workflow would fail for ever. */
function isSummary(data: unknown): data is RunSummary {
  const { kind, message } = Object(data) as Partial<RunSummary>;
  return typeof message === 'string' && ['complete', 'incomplete', 'halted', 'stopped'].some((known) => known === kind);
}

/** An activity that gave up has recorded why, so that is an ending like a cancellation. */
function ignoreEnding(error: unknown): void {
  if (!isCancellation(error) && !(error instanceof ActivityFailure)) throw error;
}
