import type { InFlight, Schedule, ScheduleReply } from '../contract.js';
import type { RunningTasks } from './running-tasks.js';

/** Holds the schedule that came with a result. It saves an activity, and so a row in the timeline, if it is still true. */
export class ScheduleCache {
  private held?: { schedule: Schedule; inFlight: InFlight; wakeCount: number };

  constructor(private readonly tasks: RunningTasks) {}

  /** `inFlight` is what the activity was told to assume. */
  async fill<Result extends ScheduleReply>(inFlight: InFlight | undefined, activity: Promise<Result>): Promise<Result> {
    // The result itself wakes the scheduler once. Any other wake-up is news that the schedule may have missed.
    const wakeCount = this.tasks.wakeCount + 1;
    const result = await activity;
    this.held = inFlight && result.schedule && { schedule: result.schedule, inFlight, wakeCount };
    return result;
  }

  take(inFlight: InFlight): Schedule | undefined {
    const { held } = this;
    this.held = undefined;
    const isTrue =
      held?.wakeCount === this.tasks.wakeCount && JSON.stringify(held.inFlight) === JSON.stringify(inFlight);
    return isTrue ? held.schedule : undefined;
  }
}
