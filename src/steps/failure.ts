import type { Fact, Failure } from '../run/events.js';
import { digest } from '../support/text.js';
import type { OpenRun } from './open-run.js';

const SAME_FAILURES = 3;

/** What to record for a failed attempt. One that is not `charged` costs the task none of its attempts. */
export function failAttempt(run: OpenRun, task: string, given: Failure, charged = true): Fact[] {
  const { ledger, settings } = run;
  const failure = { signature: digest(given.message), ...given };
  const final = charged && ledger.record(task).failures + 1 >= settings.attempts;
  const facts = [run.about(task)({ type: 'attempt-failed', failure, charged, final })];

  const earlier = ledger.failedInARow
    .slice(1 - SAME_FAILURES)
    .filter(({ signature }) => signature === failure.signature);
  if (!final || earlier.length < SAME_FAILURES - 1) return facts;
  const message = `${SAME_FAILURES} tasks in a row failed the same way: ${failure.message}`;
  return [...facts, { type: 'halted', message, reopen: [...earlier.map((other) => other.task), task] }];
}

/** Sends a candidate that failed at the head of the queue back to its agent. */
export function sendBack(run: OpenRun, task: string): void {
  const { candidate, work } = run.ledger.record(task);
  if (!candidate?.failure) return;
  // If it was built on work that then changed or fell away, the fault may not be its own.
  const stoodFirm = (work?.builtOn ?? []).every((under) =>
    run.ledger.landings.some((landing) => landing.work === under),
  );
  run.note(...failAttempt(run, task, candidate.failure, stoodFirm));
}
