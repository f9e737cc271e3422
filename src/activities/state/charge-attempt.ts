// No task is charged for another's failure. An attempt that was built on candidates counts once they have landed.
import type { EventBody, AttemptFailure } from '../../run/events.js';
import type { RunState } from '../../run/run-state.js';
import { digest } from '../../lib/text.js';
import type { RunContext } from '../context.js';

const SAME_FAILURES = 3;

const hasLanded = ({ landings }: RunState, work: string): boolean => landings.some((landing) => landing.work === work);

/** What to record for a failed attempt that began on the work in `builtOn`. */
export function failAttempt(run: RunContext, task: string, given: AttemptFailure, builtOn: string[]): EventBody[] {
  const { state, settings } = run;
  const failure = { signature: digest(given.message), ...given };
  const awaits = builtOn.filter((work) => !hasLanded(state, work));
  if (awaits.length)
    return [run.taskEvent(task)({ type: 'attempt-failed', failure, charged: false, final: false, awaits })];

  const final = state.record(task).failures + 1 >= settings.attempts;
  const facts = [run.taskEvent(task)({ type: 'attempt-failed', failure, charged: true, final })];
  const earlier = state.failedInARow
    .slice(1 - SAME_FAILURES)
    .filter(({ signature }) => signature === failure.signature);
  if (!final || earlier.length < SAME_FAILURES - 1) return facts;
  const message = `${SAME_FAILURES} tasks in a row failed the same way: ${failure.message}`;
  return [...facts, { type: 'halted', message, reopen: [...earlier.map((other) => other.task), task] }];
}

/** Charges each failure once the work under it has landed. Gives the tasks whose work under them is still queued. */
export function chargeDeferredFailures(run: RunContext, underWay: string[]): string[] {
  const { state } = run;
  const queued = new Set(
    underWay.map((key) => state.records.get(key)).map((record) => record?.finished && record.work?.commit),
  );
  const undecided = [];
  for (const { key, awaits, lastFailure } of state.records.values()) {
    if (!awaits || !lastFailure || underWay.includes(key)) continue;
    const open = awaits.filter((work) => !hasLanded(state, work));
    if (!open.length) run.record(...failAttempt(run, key, lastFailure, []));
    else if (open.every((work) => queued.has(work))) undecided.push(key);
  }
  return undecided;
}

/** Sends a candidate that failed at the head of the queue back to its agent. */
export function rejectCandidate(run: RunContext, task: string): void {
  const { candidate, work } = run.state.record(task);
  if (candidate?.failure) run.record(...failAttempt(run, task, candidate.failure, work?.builtOn ?? []));
}
