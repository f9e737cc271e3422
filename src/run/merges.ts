// A merge of the base branch is a task of the run that the plan does not have.
import type { Merge } from './event-parts.js';
import { getRecord, type KnownMerge, type RunState } from './run-state.js';
import { getLandedCommit } from './task-state.js';

export const findMerge = ({ merges }: RunState, key: string): KnownMerge | undefined =>
  merges.find((merge) => merge.key === key);

const getMergeCommit = (state: RunState, { key }: Merge): string | undefined => getLandedCommit(getRecord(state, key));

export const findPendingMerge = (state: RunState): Merge | undefined =>
  state.merges.find((merge) => !merge.isDropped && !getMergeCommit(state, merge));

/** The landed commit that archived the plan. */
export const findArchiveCommit = (state: RunState): string | undefined =>
  state.merges.map((merge) => merge.archive && getMergeCommit(state, merge)).find(Boolean);

/** Where the plan of `commit` is read. From the commit that archives it on, that is the one before. */
export function findPlanCommit(state: RunState, commit: string): string {
  const archiving = state.commits.get(findArchiveCommit(state) ?? commit);
  return archiving && findMerge(state, archiving.task)?.archive ? archiving.parent : commit;
}

/** No more work can be added to the run. */
export const isFinishedByMerge = (state: RunState): boolean => Boolean(state.merged ?? findArchiveCommit(state));
