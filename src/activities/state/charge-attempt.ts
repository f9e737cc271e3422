// No task is charged for another's failure, or for the order in which the loop took it. An attempt that was built on
// other tasks' work counts once that has landed, and one that started early on a guess does not count.
import type { SelfReport } from '../../agents/types.js';
import type { Settings } from '../../lib/config/schema.js';
import { listSome } from '../../lib/lists.js';
import { digest, oneLine } from '../../lib/text.js';
import { isChain, listEarlier } from '../../plan/order.js';
import type { AttemptFailure, Work } from '../../run/event-parts.js';
import type { EventBody } from '../../run/events.js';
import { findMerge } from '../../run/merges.js';
import { assessTasks, getRecordedPlan, orderOptions } from '../../run/next-step.js';
import { aboutTask, getRecord, type RunState } from '../../run/run-state.js';
import { awaitsSecondTry, getCandidate, getFinishedWork, isOnHold } from '../../run/task-state.js';
import type { Needs } from '../services.js';

type ChargeNeeds = Needs<'recorder' | 'readSettings'>;

const SAME_FAILURES = 3;

const hasLanded = ({ landings }: RunState, work: string): boolean => landings.some((landing) => landing.work === work);

const listIds = ({ tasks }: RunState, keys: string[]): string =>
  listSome(keys.map((key) => oneLine(tasks.get(key)?.id ?? key, 60)));

/** What to record for a failed attempt that began on the work in `builtOn`, and without the tasks in `lacks`. */
export function failAttempt(
  state: RunState,
  settings: Settings,
  task: string,
  given: AttemptFailure,
  { builtOn = [], lacks = [] }: Partial<Pick<Work, 'builtOn' | 'lacks'>> = {},
): EventBody[] {
  const about = aboutTask(state, task);
  const failure = { signature: digest(given.message), ...given };
  // This is free only once, since in its turn a task lacks nothing.
  if (lacks.length && isChain(state, orderOptions(settings)))
    return [about({ type: 'attempt-failed', failure, charged: false, final: false, wasEarly: true })];
  const awaits = builtOn.filter((work) => !hasLanded(state, work));
  if (awaits.length) return [about({ type: 'attempt-failed', failure, charged: false, final: false, awaits })];

  if (failure.cause === 'stuck' || getRecord(state, task).isByHand) return [about({ type: 'stuck', failure })];
  // What git merged by itself was no agent's attempt.
  if (findMerge(state, task) && !getRecord(state, task).job)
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

/** What to record for an agent that asks for earlier tasks. Undefined unless it names one that it really lacks. */
export function deferForNeeds(
  state: RunState,
  task: string,
  statement: SelfReport,
  lacks: string[] = [],
): EventBody | undefined {
  const named = new Set(statement.needs?.map((name) => name.toLowerCase()));
  const tasks = lacks.filter(
    (key) => named.has(key.toLowerCase()) || named.has(state.tasks.get(key)?.id.toLowerCase() ?? key),
  );
  if (!tasks.length) return undefined;
  const message = `waits for ${listIds(state, tasks)}, which its agent needs; no attempt is spent`;
  return aboutTask(state, task)({ type: 'deferred', cause: 'needs', tasks, message, statement });
}

/** Charges each failure once the work under it has landed. Gives the tasks whose work under them may still land. */
export function chargeDeferredFailures(
  { recorder, readSettings }: ChargeNeeds,
  underWay: string[],
  stacked: string[] = [],
): string[] {
  // Work that awaits a second try may be waiting for the very task that failed on it.
  const mayLand = new Set(
    [...recorder.state.records.values()]
      .filter((record) => getFinishedWork(record) && !isOnHold(record) && !awaitsSecondTry(record))
      .filter(({ key }) => underWay.includes(key) || recorder.state.tasks.get(key)?.done === false)
      .map(({ work }) => work?.commit),
  );
  // A skipped task may still be in the stack, where the next attempt would fail on it again, and again for free.
  for (const key of stacked) mayLand.add(getRecord(recorder.state, key).work?.commit);
  const undecided = [];
  for (const { key, state, lastFailure } of recorder.state.records.values()) {
    if (state.kind !== 'open' || !state.awaits || !lastFailure || underWay.includes(key)) continue;
    const open = state.awaits.filter((work) => !hasLanded(recorder.state, work));
    if (!open.length) recorder.record(...failAttempt(recorder.state, readSettings(), key, lastFailure));
    else if (open.every((work) => mayLand.has(work))) undecided.push(key);
  }
  return undecided;
}

/**
 * Sends a candidate that failed at the head of the queue back to its agent. The plan may have missed a dependency, so
 * it is first tried behind the earlier tasks that are under way. If others are under way when it fails again, it gets a
 * last try behind all the earlier ones, since each try costs a round of checks.
 */
export function rejectCandidate({ recorder, readSettings }: ChargeNeeds, task: string): void {
  const { state } = recorder;
  const settings = readSettings();
  const record = getRecord(state, task);
  const candidate = getCandidate(record);
  if (!candidate || !('failure' in candidate)) return;

  const earlier = listEarlier(assessTasks(state, settings, getRecordedPlan(state)), task);
  const isRepeat = record.deferredWork === record.work?.commit;
  const underWay = earlier.filter(
    (key) => getRecord(state, key).job && !(isRepeat && record.learnedNeeds?.includes(key)),
  );
  if (!underWay.length) return recorder.record(...failAttempt(state, settings, task, candidate.failure, record.work));
  const tasks = isRepeat ? earlier : underWay;
  const message = `is tried again behind ${listIds(state, tasks)}, which it may need: ${candidate.failure.message}`;
  recorder.record(aboutTask(state, task)({ type: 'deferred', cause: 'refused', tasks, message }));
}
