// No task is charged for another's failure. An attempt that was built on candidates counts once they have landed.
import type { Fact, Failure } from '../run/events.js';
import type { Ledger } from '../run/ledger.js';
import { digest } from '../support/text.js';
import type { OpenRun } from './open-run.js';

const SAME_FAILURES = 3;

const hasLanded = ({ landings }: Ledger, work: string): boolean => landings.some((landing) => landing.work === work);

/** What to record for a failed attempt that began on the work in `builtOn`. */
export function failAttempt(run: OpenRun, task: string, given: Failure, builtOn: string[]): Fact[] {
  const { ledger, settings } = run;
  const failure = { signature: digest(given.message), ...given };
  const awaits = builtOn.filter((work) => !hasLanded(ledger, work));
  if (awaits.length)
    return [run.about(task)({ type: 'attempt-failed', failure, charged: false, final: false, awaits })];

  const final = ledger.record(task).failures + 1 >= settings.attempts;
  const facts = [run.about(task)({ type: 'attempt-failed', failure, charged: true, final })];
  const earlier = ledger.failedInARow
    .slice(1 - SAME_FAILURES)
    .filter(({ signature }) => signature === failure.signature);
  if (!final || earlier.length < SAME_FAILURES - 1) return facts;
  const message = `${SAME_FAILURES} tasks in a row failed the same way: ${failure.message}`;
  return [...facts, { type: 'halted', message, reopen: [...earlier.map((other) => other.task), task] }];
}

/** Charges the failures whose ground has landed since, and gives the tasks whose ground is still in the queue. */
export function judgeOpenFailures(run: OpenRun, underWay: string[]): string[] {
  const { ledger } = run;
  const queued = new Set(
    underWay.map((key) => ledger.records.get(key)).map((record) => record?.finished && record.work?.commit),
  );
  const undecided = [];
  for (const { key, awaits, lastFailure } of ledger.records.values()) {
    if (!awaits || !lastFailure || underWay.includes(key)) continue;
    const open = awaits.filter((work) => !hasLanded(ledger, work));
    if (!open.length) run.note(...failAttempt(run, key, lastFailure, []));
    else if (open.every((work) => queued.has(work))) undecided.push(key);
  }
  return undecided;
}

/** Sends a candidate that failed at the head of the queue back to its agent. */
export function sendBack(run: OpenRun, task: string): void {
  const { candidate, work } = run.ledger.record(task);
  if (candidate?.failure) run.note(...failAttempt(run, task, candidate.failure, work?.builtOn ?? []));
}
