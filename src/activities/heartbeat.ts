import { CancelledFailure, Context } from '@temporalio/activity';

export const HEARTBEAT_MS = 500;

/** Heartbeats from a timer while `activity` runs, so that a quiet process is not taken for a dead worker. */
export function heartbeating<Args extends unknown[], Result>(
  activity: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return (...args) => {
    const context = Context.current();
    return whileBeating(
      () => context.heartbeat(),
      () => activity(...args),
    );
  };
}

export async function whileBeating<Result>(beat: () => void, activity: () => Promise<Result>): Promise<Result> {
  const { cancellationSignal } = Context.current();
  const timer = setInterval(beat, HEARTBEAT_MS);
  try {
    return await activity();
  } catch (error) {
    // Temporal accepts only its own error as confirming a cancellation.
    throw cancellationSignal.aborted ? new CancelledFailure('cancelled') : error;
  } finally {
    clearInterval(timer);
  }
}
