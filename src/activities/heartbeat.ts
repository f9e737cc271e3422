import { CancelledFailure, Context } from '@temporalio/activity';

const HEARTBEAT_MS = 500;

/** Heartbeats from a timer while `activity` runs, so that a quiet process is not taken for a dead worker. */
export function heartbeating<Args extends unknown[], Result>(
  activity: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    const context = Context.current();
    const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      return await activity(...args);
    } catch (error) {
      // Temporal accepts only its own error as confirming a cancellation.
      throw context.cancellationSignal.aborted ? new CancelledFailure('cancelled') : error;
    } finally {
      clearInterval(timer);
    }
  };
}
