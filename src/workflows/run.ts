// The rules of the loop:
//  - Only the queue lands anything, and only the very commit that passed the checks.
//  - Nothing that an agent says ends a run. It ends when a look at the plan finds nothing more to start.
//  - Each step records what happened in the run's journal, so a new execution can take over from any other.
import {
  ActivityFailure,
  continueAsNew,
  setHandler,
  defineSignal,
  isCancellation,
  workflowInfo,
} from '@temporalio/workflow';
import { LOOK_AGAIN_SIGNAL, type ReadyTask, type RunInput } from '../contract.js';
import { Crew } from './crew.js';
import { decide } from './decide.js';
import { MergeQueue } from './queue.js';
import { Steps } from './steps.js';
import { Story } from './story.js';

/** A run lets its lanes drain and continues as new at this length, well short of the 10,000 that Temporal warns at. */
const HISTORY_EVENTS = 6000;

export async function run(input: RunInput): Promise<string> {
  const crew = new Crew();
  const story = new Story(input, crew);
  const steps = new Steps(input, story);
  const queue = new MergeQueue(steps, crew, story);
  setHandler(defineSignal(LOOK_AGAIN_SIGNAL), () => crew.wake());

  try {
    for (;;) {
      const wasIdle = crew.beginLooking();
      const outlook = await queue.look();
      const isHistoryLong = workflowInfo().historyLength > HISTORY_EVENTS;
      const decision = decide(outlook, {
        ...crew.load(),
        stacked: queue.stacked(),
        wasIdle,
        isHistoryLong,
        now: Date.now(),
      });

      if (outlook.stopping) crew.cancel();
      for (const task of decision.start) crew.launch(task, () => attempt(task));
      story.tellProgress(outlook, decision);

      if (decision.then === 'finish' && !crew.isWoken) break;
      if (decision.then === 'renew') return await continueAsNew<typeof run>(input);
      await crew.rest(decision.wakeAt);
    }
  } catch (error) {
    // An activity that gave up has recorded why, so that is an ending like any other.
    if (!isCancellation(error) && !(error instanceof ActivityFailure)) throw error;
  }
  await crew.dismiss();
  return story.tellEnding(await steps.finish());

  /** One pass through a task's life. Wherever it ends short of landing, a later look picks the task up again. */
  async function attempt(task: ReadyTask): Promise<void> {
    const base = queue.top();
    if (task.next === 'approach') task = await steps.writeApproach(task, base);
    if (task.next === 'approach-review') task = await steps.reviewApproach(task, base);
    if (task.next === 'implement') task = await steps.implement(task, base);
    if (task.next === 'second-opinion') task = await steps.askSecondOpinion(task, base);
    if (task.next === 'queue') await queue.carry(task);
  }
}
