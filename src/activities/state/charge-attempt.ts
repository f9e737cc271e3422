// No task is charged for another's failure. An attempt that was built on candidates counts once they have landed.
import type { Settings } from '../../lib/config/schema.js';
import { digest } from '../../lib/text.js';
import type { AttemptFailure } from '../../run/event-parts.js';
import type { EventBody } from '../../run/events.js';
import { findMerge } from '../../run/merges.js';
import { aboutTask, getRecord, type RunState } from '../../run/run-state.js';
import { getCandidate, getFinishedWork } from '../../run/task-state.js';
import type { Needs } from '../services.js';

type ChargeNeeds = Needs<'recorder' | 'readSettings'>;

const SAME_FAILURES = 3;

const hasLanded = ({ landings }: RunState, work: string): boolean => landings.some((landing) => landing.work === work);

/** What to record for a failed attempt that began on the work in `builtOn`. */
export function failAttempt(
  state: RunState,
  settings: Settings,
  task: string,
  given: AttemptFailure,
  builtOn: string[],
): EventBody[] {
  const about = aboutTask(state, task);
  const failure = { signature: digest(given.message), ...given };
  const awaits = builtOn.filter((work) => !hasLanded(state, work));
  if (awaits.length) return [about({ type: 'attempt-failed', failure, charged: false, final: false, awaits })];

  if (failure.cause === 'stuck' || getRecord(state, task).isByHand) return [about({ type: 'stuck', failure })];
  // What git merged by itself was no agent's attempt.
  if (findMerge(state, task) && !getRecord(state, task).attempts)
    return [about({ type: 'attempt-failed', failure, charged: false, final: false })];
  const final = getRecord(state, task).failures + 1 >= settings.attempts;
  const failed = about({ type: 'attempt-failed', failure, charged: true, final });
  const earlier = state.failedInARow
    .slice(1 - SAME_FAILURES)
    .filter(({ signature }) => signature === failure.signature);
  if (!final || earlier.length < SAME_FAILURES - 1) return [failed];
  const message = `${SAME_FAILURES} tasks in a row failed the same way: ${failure.message}`;
  return [failed, { type: 'halted', message, reopen: [...earlier.map((other) => other.task), task] }];
}

/** Charges each failure once the work under it has landed. Gives the tasks whose work under them is still queued. */
export function chargeDeferredFailures({ recorder, readSettings }: ChargeNeeds, underWay: string[]): string[] {
  const finished = underWay.map((key) => getRecord(recorder.state, key)).filter(getFinishedWork);
  const queued = new Set(finished.map(({ work }) => work?.commit));
  const undecided = [];
  for (const { key, state, lastFailure } of recorder.state.records.values()) {
    if (state.kind !== 'open' || !state.awaits || !lastFailure || underWay.includes(key)) continue;
    const open = state.awaits.filter((work) => !hasLanded(recorder.state, work));
    if (!open.length) recorder.record(...failAttempt(recorder.state, readSettings(), key, lastFailure, []));
    else if (open.every((work) => queued.has(work))) undecided.push(key);
  }
  return undecided;
}

/** Sends a candidate that failed at the head of the queue back to its agent. */
export function rejectCandidate({ recorder, readSettings }: ChargeNeeds, task: string): void {
  const record = getRecord(recorder.state, task);
  const candidate = getCandidate(record);
  if (candidate && 'failure' in candidate)
    recorder.record(
      ...failAttempt(recorder.state, readSettings(), task, candidate.failure, record.work?.builtOn ?? []),
    );
}
