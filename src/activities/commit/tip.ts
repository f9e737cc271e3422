// The tip is the ref that tasks land on. Git holds the truth about it, and the journal follows.
import { oneLine, plural, shortCommit } from '../../lib/text.js';
import { describeWeakerChecks, isGuarding } from '../../run/check-standards.js';
import { findArchiveCommit } from '../../run/merges.js';
import { aboutTask, getRecord } from '../../run/run-state.js';
import { getCandidate, getFinishedWork, getLandedCommit, listCheckResults } from '../../run/task-state.js';
import type { EditsCommit } from '../backend/backend.js';
import type { Needs } from '../services.js';
import { ifReadable } from '../state/plan-store.js';
import { describeWork } from './describe-work.js';
import { listStackUpTo } from './land-together.js';
import { writeProgressInPlace } from './progress-file.js';

export type TipNeeds = Needs<'stored' | 'repository' | 'recorder' | 'backend' | 'plans'>;

/** Also records a landing that a crash cut off between moving the ref and reporting it. */
export async function currentTip(run: TipNeeds): Promise<string> {
  const { recorder, repository, stored } = run;
  const tip = await repository.resolve(stored.ref('tip'));
  const { state } = recorder;
  const known = state.tip ?? stored.manifest.base;
  if (!tip) await run.backend.saveRef(stored.ref('tip'), known);
  if (!tip || tip === known) return known;

  const task = state.commits.get(tip)?.task;
  if (task && getCandidate(getRecord(state, task), tip))
    for (const { key, commit } of listStackUpTo(state, tip)) await recordLanding(run, key, commit);
  else
    recorder.record({
      type: 'tip-moved',
      commit: tip,
      cause: 'bookkeeping',
      message: 'Caught up with the repository.',
      requeued: [],
    });
  return tip;
}

export async function recordLanding({ stored, recorder, plans }: TipNeeds, key: string, commit: string): Promise<void> {
  const record = getRecord(recorder.state, key);
  const task = await plans.tickAfterLanding(commit, key);
  if (task && getFinishedWork(record))
    await writeProgressInPlace(stored.manifest.planPaths.progress, {
      task,
      description: describeWork(record),
      files: record.work?.files ?? [],
    });

  const results = listCheckResults(record);
  const [unchecked, weakerChecks] = [!results.some(isGuarding), describeWeakerChecks(results)];
  recorder.record(aboutTask(recorder.state, key)({ type: 'landed', commit, unchecked, weakerChecks }));
}

/** Commits the user's edits to the plan, then brings their branch up to the tip if git allows. Gives the tip. */
export async function publishTip(run: TipNeeds): Promise<string> {
  const { backend, recorder, stored } = run;
  const edits = await takeUserEdits(run);
  const tip = await currentTip(run);
  const refusal = await backend.publish(tip, edits);

  const { published, lagging } = recorder.state;
  const message =
    refusal && `${stored.manifest.branch} lags behind the run: ${oneLine(refusal.reason, 400)} ${refusal.hint}`;
  if (!message && (published !== tip || lagging)) recorder.record({ type: 'published', commit: tip });
  else if (message && message !== lagging) recorder.record({ type: 'lagging', message });
  return tip;
}

async function takeUserEdits(run: TipNeeds): Promise<EditsCommit | undefined> {
  const tip = await currentTip(run);
  // What the user writes after the archive is their next plan, and no part of this run.
  if (findArchiveCommit(run.recorder.state)) return undefined;
  const edits = await run.backend.commitUserEdits(tip);
  if (!edits || edits.commit === tip) return edits;
  if (!(await run.backend.moveTip(tip, edits.commit))) return undefined;
  const message = `Committed ${[...edits.taken.keys()].join(', ')}.`;
  run.recorder.record({ type: 'tip-moved', commit: edits.commit, cause: 'bookkeeping', message, requeued: [] });
  return edits;
}

/**
 * Builds on what others did to the branch. Tasks that had landed but not reached it go through the queue again on
 * top of that, so history stays linear and no commit goes unchecked.
 */
export async function adoptBranch(run: TipNeeds): Promise<void> {
  const { stored, recorder, repository, backend, plans } = run;
  const tip = await currentTip(run);
  const head = await backend.branchHead();
  const { state } = recorder;
  const published = state.published ?? stored.manifest.base;
  if (!head || head === tip || head === published) return;
  if ((await repository.isAncestor(head, tip)) && (await repository.isAncestor(published, head))) return;
  if (!(await ifReadable(plans.readAt(head), recorder))) return;

  const isAhead = await repository.isAncestor(tip, head);
  const requeued = [];
  for (const key of isAhead ? [] : state.unpublished) {
    const commit = getLandedCommit(getRecord(state, key));
    if (commit && !(await repository.isAncestor(commit, head))) requeued.push(key);
  }
  if (!isAhead) await backend.saveRef(stored.ref('left', tip.slice(0, 12)), tip);
  if (!(await backend.moveTip(tip, head))) return;

  const count = Number(await repository.git.run(['rev-list', '--count', head, `^${tip}`]));
  const news = count ? `has ${plural(count, 'commit')} by others` : 'was moved back';
  const message = `${stored.manifest.branch} ${news}. The run builds on ${shortCommit(head)}.`;
  recorder.record(
    { type: 'tip-moved', commit: head, cause: 'others', message, requeued },
    { type: 'published', commit: head },
  );
}
