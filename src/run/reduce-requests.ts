// How a run changes when the user asks for more than its plan holds. These work on `reduceRun`'s copy of the state.
import type { EventOfType } from './events.js';
import { findPendingMerge } from './merges.js';
import { applyTaskCommand, beginAgain, finishWithoutAgent, reopen, waitForPerson } from './reduce-task.js';
import { countTasks, getRecord, type RunFields } from './run-state.js';
import { getLandedCommit, getRunningAgent, isBeingRedone, isOnHold } from './task-state.js';

export function applyRedoRequest(run: RunFields, { task: key, reason, at }: EventOfType<'redo-requested'>): void {
  const [task, record] = [run.tasks.get(key), getRecord(run, key)];
  if (!task?.done) return;
  const commit = getLandedCommit(record) ?? record.redo?.commit;
  const opened = { ...beginAgain(record), redo: { reason, commit } };
  run.records.set(key, task.manual ? waitForPerson(opened) : opened);
  run.tasks = new Map(run.tasks).set(key, { ...task, done: false, leftOut: false });
  // Otherwise the earlier commit would pass for a candidate that has yet to land.
  if (commit) run.commits.set(commit, undefined);

  const earlier = commit ? `landed as commit ${commit}, which \`git show\` shows` : 'is ticked';
  const text = `This task ${earlier}. The user wants it done again, on top of the files as they are now: ${reason}`;
  run.steering = [...run.steering, { type: 'steered', task: key, text, at }];
  dropMergeRequest(run);
}

/** The person's work is on the branch already, so the task's own is empty. An agent's files stay on their ref. */
export function takeAsDone(run: RunFields, { task: key, commit }: EventOfType<'done-by-hand'>): void {
  const [task, record] = [run.tasks.get(key), getRecord(run, key)];
  if (!task || task.done || getRunningAgent(record)) return;
  const { wording } = task;
  const lists = { files: [], ignored: [], needs: [], builtOn: [], conflicts: [], undecided: [] };
  const finished = finishWithoutAgent(record, { commit, base: commit, ref: '', wording, ...lists }, 'Done by hand.');
  run.records.set(key, { ...finished, approval: { commit, wording }, isByHand: true });
}

export function applyMergeRequest(run: RunFields, { branch, finishes }: EventOfType<'merge-requested'>): void {
  run.mergeRequest = { branch, finishes, rounds: 0 };
  const pending = findPendingMerge(run);
  const record = pending && getRecord(run, pending.key);
  if (record && isOnHold(record)) run.records.set(record.key, reopen(record));
}

export function prepareMerge(run: RunFields, { merge, work }: EventOfType<'merge-prepared'>): void {
  dropPendingMerge(run);
  if (!run.mergeRequest) return;
  run.mergeRequest = { ...run.mergeRequest, rounds: run.mergeRequest.rounds + 1 };
  run.merges = [...run.merges, merge];
  const record = finishWithoutAgent(getRecord(run, merge.key), work, '');
  run.records.set(merge.key, work.conflicts.length ? reopen(record) : record);
}

export function dropMergeRequest(run: RunFields): void {
  run.mergeRequest = undefined;
  dropPendingMerge(run);
}

export function dropPendingMerge(run: RunFields): void {
  const pending = findPendingMerge(run);
  if (!pending) return;
  run.merges = run.merges.map((merge) => (merge === pending ? { ...merge, isDropped: true } : merge));
  run.records.set(pending.key, applyTaskCommand(getRecord(run, pending.key), 'skipped'));
  run.tasks = new Map([...run.tasks].filter(([key]) => key !== pending.key));
}

/** To skip a redo or a merge is to take the request back. */
export function withdrawRequest(run: RunFields, key: string): void {
  const task = run.tasks.get(key);
  if (findPendingMerge(run)?.key === key) dropMergeRequest(run);
  else if (task && isBeingRedone(getRecord(run, key))) run.tasks = new Map(run.tasks).set(key, { ...task, done: true });
}

/** A run is not complete while a request is open, even one that came after its end or during its last check. */
export function reviseEnding(run: RunFields): void {
  if (run.ending?.kind !== 'complete') return;
  const hasMore =
    run.mergeRequest ||
    run.proposals.some(({ status }) => status === 'accepted') ||
    [...run.records.values()].some(isBeingRedone);
  if (hasMore) run.ending = { kind: 'incomplete', message: 'More has been asked of the run.', ...countTasks(run) };
}
