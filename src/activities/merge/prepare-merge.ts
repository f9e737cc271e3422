// Turns a request to sync or merge into a task whose work is what git merged. From there it goes the way of any task:
// to an agent if it has conflicts or fails a check, and through the queue.
import { wantedTasks } from '../../plan/order.js';
import type { Merge, Work } from '../../run/event-parts.js';
import type { EventBody } from '../../run/events.js';
import { findArchiveCommit, findMerge, findPendingMerge } from '../../run/merges.js';
import { orderOptions } from '../../run/next-step.js';
import { getRunFile } from '../../run/run-file.js';
import { getRecord, type MergeRequest } from '../../run/run-state.js';
import { getRunningAgent } from '../../run/task-state.js';
import type { Needs } from '../services.js';
import { nameArchive } from './archive-plan.js';
import { closedPaths, describeClosedPaths } from './closed-paths.js';
import { mergeFiles, type MergedBranch } from './merge-files.js';
import { getMergeWording } from './merge-task.js';

type PrepareNeeds = Needs<'stored' | 'repository' | 'recorder' | 'backend' | 'plans' | 'readSettings'>;

/** A base branch that moves during every round would keep the run going for ever. */
const MOST_ROUNDS = 3;
const FILES_RECORDED = 50;

export async function prepareRequestedMerge(run: PrepareNeeds, tip: string): Promise<void> {
  const { repository, recorder } = run;
  const { mergeRequest: request } = recorder.state;
  if (!request) return;
  const { branch, finishes, rounds } = request;
  const head = await repository.resolve(`refs/heads/${branch}`);
  if (!head) throw new Error(`The branch ${branch} is gone. Name another with \`ralph-temporal merge --base BRANCH\`.`);
  const pending = findPendingMerge(recorder.state);
  if (pending && (await isStillWanted(run, pending, request, { tip, head }))) return;

  const isUpToDate = await repository.isAncestor(head, tip);
  const hasSynced = isUpToDate || (rounds > 0 && !pending);
  if (hasSynced && !finishes) return recorder.record({ type: 'synced', branch });
  const isDue =
    (finishes && (await canArchive(run, tip))) ||
    (!isUpToDate && rounds < MOST_ROUNDS && !(finishes && (await repository.isAncestor(tip, head))));
  if (isDue) recorder.record(...(await makeMerge(run, request, { tip, head, isUpToDate })));
  else if (pending) recorder.record({ type: 'merge-dropped' });
}

/** An agent's work on a merge is kept for as long as it can be. */
async function isStillWanted(
  run: PrepareNeeds,
  pending: Merge,
  request: MergeRequest,
  { tip, head }: { tip: string; head: string },
): Promise<boolean> {
  const record = getRecord(run.recorder.state, pending.key);
  if (getRunningAgent(record)) return true;
  // Its files hold only what the base had gained since that tip, so on an older one the rest would be missing.
  if (!(await run.repository.isAncestor(pending.byGit.base, tip))) return false;
  const isMergedByHand = !pending.isUpToDate && (await run.repository.isAncestor(pending.commit, tip));
  if (isMergedByHand || (pending.archive && !(request.finishes && (await canArchive(run, tip))))) return false;
  return request.rounds > 0 || (pending.commit === head && record.turn > 0);
}

/** Whether `files` hold a plan that has no open task and is not archived yet. */
async function canArchive(run: PrepareNeeds, files: string): Promise<boolean> {
  if (findArchiveCommit(run.recorder.state) || !getRunFile(run.stored.manifest.planPaths.plan).pathInGit) return false;
  const plan = await run.plans.readAt(files);
  const open = wantedTasks(plan, orderOptions(run.readSettings()));
  return !plan.hasUnreadTasks && open.every(({ key }) => findMerge(run.recorder.state, key));
}

async function makeMerge(
  run: PrepareNeeds,
  { branch, finishes }: MergeRequest,
  { tip, head, isUpToDate }: { tip: string; head: string; isUpToDate: boolean },
): Promise<EventBody[]> {
  const { repository, stored } = run;
  const { merges, landings } = run.recorder.state;
  const word = finishes ? 'merge' : 'sync';
  const earlier = merges.filter(({ id, key }) => id.startsWith(word) && landings.some(({ task }) => task === key));
  const id = earlier.length ? `${word}-${earlier.length + 1}` : word;
  // No key in a plan ends like this one.
  const key = `${word}-${merges.length + 1}--base`;

  const merged = isUpToDate ? { files: tip, conflicts: [] } : await mergeFiles(run, { key, branch, tip, head });
  const commit = await repository.commitTree(`${merged.files}^{tree}`, tip, `wip: merge ${branch}`);
  const archive = finishes && (await canArchive(run, commit)) ? await nameArchive(run, commit) : undefined;
  const merge: Merge = { key, id, branch, commit: head, isUpToDate, archive, byGit: { commit, base: tip } };
  const work: Work = {
    ...merge.byGit,
    ref: stored.ref('attempts', key, '0'),
    files: (await repository.changedPaths(tip, commit)).slice(0, FILES_RECORDED),
    wording: getMergeWording(merge),
    merged: [head],
    conflicts: merged.conflicts,
    ...{ ignored: [], needs: [], builtOn: [], undecided: [] },
  };
  await run.backend.saveRef(work.ref, commit);
  return [{ type: 'merge-prepared', merge, work }, ...listObstacles(run, merge, merged)];
}

/** No agent is paid for a conflict in a file that it may not change. */
function listObstacles(
  { stored: { manifest }, readSettings }: PrepareNeeds,
  merge: Merge,
  merged: MergedBranch,
): EventBody[] {
  const closed = merged.conflicts.filter(closedPaths(manifest, readSettings().protect));
  if (merged.lacksTasks) closed.push(manifest.planPaths.plan);
  if (!closed.length) return [];
  const message = `${merge.branch} conflicts with the run in ${describeClosedPaths(manifest, merge.branch, closed)}`;
  return [{ type: 'stuck', task: merge.key, job: '', failure: { cause: 'conflict', message } }];
}
