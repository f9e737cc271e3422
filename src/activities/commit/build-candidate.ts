import { join } from 'node:path';
import type { SelfReport } from '../../agents/types.js';
import type { CommitResult } from '../../contract.js';
import { oneLine } from '../../lib/text.js';
import type { Task } from '../../plan/types.js';
import type { AttemptFailure } from '../../run/event-parts.js';
import { findTaskDue } from '../../run/next-step.js';
import { aboutTask, getRecord } from '../../run/run-state.js';
import { getCandidate, getFinishedWork } from '../../run/task-state.js';
import { rebaseChange } from '../../workspace/git/rebase-change.js';
import type { Needs } from '../services.js';
import { commitWithHooks, hasCommitHooks, type HookNeeds } from './hooks.js';
import { progressToCommit } from './progress-file.js';

type CandidateNeeds = HookNeeds & Needs<'lanes' | 'backend'>;

/** Makes a task's candidate: its work on top of `onto`, with its tick and its progress entry, through the hooks. */
export async function commitCandidate(
  run: CandidateNeeds,
  key: string,
  onto: string,
  signal: AbortSignal,
): Promise<CommitResult> {
  const { stored, recorder, repository, plans } = run;
  const { state } = recorder;
  if (run.stop.isRunStopping || (onto !== stored.manifest.base && !state.commits.has(onto)))
    return { outcome: 'withdrawn' };
  const plan = await plans.readAt(onto);
  const task = findTaskDue(state, run.readSettings(), { plan, commit: onto, key, step: 'queue' });
  const record = getRecord(state, key);
  const [work, statement, candidate] = [record.work, getFinishedWork(record)?.report, getCandidate(record)];
  if (!task || !work || !statement) return { outcome: 'withdrawn' };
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

  const shown = { ...task, title: run.redactor.redactCertain(task.title) };
  const { plan: ticked, files: ticks } = plans.tickInCommit(plan, key);
  const entry = { task: shown, statement, files: work.files };
  const progress = await progressToCommit(stored.manifest.planPaths.progress, repository.files(onto), entry);
  const message = formatCommitMessage(shown, statement, stored.id);

  const made = await run.lanes.borrow(files, async (lane): Promise<string | AttemptFailure> => {
    await (lane.setup ? lane.checkOut(files) : lane.open(files, onto));
    await lane.writeAndStage(new Map([...ticks, ...progress]));
    const tree = await lane.git.run(['write-tree']);
    lane.markHolding(tree, true);
    if (hasCommitHooks(lane)) {
      const log = join('logs', key, `hooks-${tree.slice(0, 10)}.log`);
      return commitWithHooks(run, lane, { files: tree, head: onto, log, message, ticked }, signal);
    }
    const commit = await repository.commitTree(tree, onto, message, 'public');
    lane.markHolding(commit, true);
    plans.remember(commit, ticked);
    return commit;
  });

  if (typeof made !== 'string') {
    recorder.record(about({ type: 'hook-refused', parent: onto, failure: made }));
    return { outcome: 'refused' };
  }
  await run.backend.saveRef(stored.ref('candidates', made), made);
  recorder.record(about({ type: 'stacked', commit: made, parent: onto }));
  return { outcome: 'stacked', commit: made };
}

/** No text from the plan or the agent can pose as a trailer, or as the line at which git stops reading them. */
function formatCommitMessage(task: Task, { summary }: SelfReport, run: string): string {
  const body = oneLine(summary, 2000)
    .replace(/^[^\p{L}\p{N}]+/u, '')
    .replace(/(.{1,72})(?: |$)/g, '$1\n')
    .trim();
  const trailers = `Ralph-Task: ${task.key}\nRalph-Run: ${run}`;
  return [
    `feat: ${oneLine(task.id, 100)} - ${oneLine(task.title, 200)}`,
    body.replace(/^(?=---|[\w-]+: )/gm, ' '),
    trailers,
  ]
    .filter(Boolean)
    .join('\n\n');
}
