import { join } from 'node:path';
import type { CommitResult } from '../../contract.js';
import type { AttemptFailure } from '../../run/event-parts.js';
import { findTaskDue } from '../../run/next-step.js';
import { aboutTask, getRecord } from '../../run/run-state.js';
import { getCandidate, getFinishedWork } from '../../run/task-state.js';
import { SigningError } from '../../workspace/git/errors.js';
import { rebaseChange } from '../../workspace/git/rebase-change.js';
import { openLane } from '../../workspace/lanes/prepare.js';
import { awaitRehearsal, type RehearsalNeeds } from '../checks/rehearsal.js';
import { prepareHooks } from '../lane-commands.js';
import { draftCommit, listParents, type CommitInput } from './draft-commit.js';
import { findViolation, readMessageWithTrailers } from './hook-results.js';
import { commitWithHooks, MessageRefused } from './hooks.js';

/** Makes a task's candidate: its work on top of `onto`, with its tick and its progress entry, through the hooks. */
export async function commitCandidate(
  run: RehearsalNeeds,
  key: string,
  onto: string,
  signal: AbortSignal,
): Promise<CommitResult> {
  const { stored, recorder, repository, plans } = run;
  await awaitRehearsal(run, signal);
  const { state } = recorder;
  if (run.stop.isRunStopping || (onto !== stored.manifest.base && !state.commits.has(onto)))
    return { outcome: 'withdrawn' };
  const plan = await plans.readAt(onto);
  const task = findTaskDue(state, run.readSettings(), { plan, commit: onto, key, step: 'queue' });
  const record = getRecord(state, key);
  const [work, candidate] = [record.work, getCandidate(record)];
  if (!task || !work || !getFinishedWork(record)) return { outcome: 'withdrawn' };
  if (candidate?.parent === onto && candidate.status !== 'refused')
    return { outcome: 'stacked', commit: candidate.commit };
  const about = aboutTask(state, key);

  const { files, conflicts } = await rebaseChange(repository, work, onto);
  if (conflicts.length) {
    const message = `Its changes conflict with work that came first, in ${conflicts.join(', ')}.`;
    recorder.record(
      about({ type: 'attempt-failed', failure: { cause: 'conflict', message }, charged: false, final: false }),
    );
    return { outcome: 'withdrawn' };
  }

  const made = await makeCommit(run, { plan, task, record, files, onto }, signal).catch((error: unknown) => {
    if (!(error instanceof MessageRefused || error instanceof SigningError)) throw error;
    // The work stays finished, so the run goes on from here with no further agent.
    run.stop.failWorker(`${error.message} Then run \`ralph-temporal resume\`.`);
  });
  if (!made) return { outcome: 'withdrawn' };
  if (typeof made !== 'string') {
    recorder.record(about({ type: 'hook-refused', parent: onto, failure: made }));
    return { outcome: 'refused' };
  }
  await run.backend.saveRef(stored.ref('candidates', made), made);
  recorder.record(about({ type: 'stacked', commit: made, parent: onto }));
  // If the user has retried the task meanwhile, the event did not count, and no agent could start on the commit.
  return getCandidate(getRecord(recorder.state, key), made)
    ? { outcome: 'stacked', commit: made }
    : { outcome: 'withdrawn' };
}

async function makeCommit(
  run: RehearsalNeeds,
  input: CommitInput,
  signal: AbortSignal,
): Promise<string | AttemptFailure> {
  const { repository, plans } = run;
  const { task, onto } = input;
  const { files, written, messages, plan: ticked } = await draftCommit(run, input);
  const parents = await listParents(run, input);

  return run.lanes.borrow(files, async (lane) => {
    await openLane(run.lanes, lane, { files, head: onto });
    const tree = await lane.writeTreeWith(written);
    const log = join('logs', task.key, `hooks-${tree.slice(0, 10)}.log`);
    const hookInput = { files: tree, head: onto, log, messages };
    const { hasHooks, failure } = await prepareHooks(run, lane, hookInput, signal);
    if (!hasHooks) {
      const commit = await repository.commitTree(tree, parents, messages.choices[0], 'public');
      if (ticked) plans.remember(commit, ticked);
      return commit;
    }

    const unsigned = failure ?? (await commitWithHooks(run, lane, hookInput, signal));
    if (typeof unsigned !== 'string') return unsigned;
    const violation = await findViolation(run, lane, unsigned, { files: tree, ticked });
    if (violation) return { cause: 'hook', log, message: `A commit hook changed ${violation}.` };
    const message = await readMessageWithTrailers(repository, unsigned, messages.trailers);
    return repository.commitTree(`${unsigned}^{tree}`, parents, message, 'public');
  });
}
