import { isAbsolute, join } from 'node:path';
import type { SelfReport } from '../../agents/types.js';
import type { CommitResult } from '../../contract.js';
import type { Plan, Task } from '../../plan/types.js';
import { rebaseChange } from '../../workspace/git/rebase-change.js';
import type { AttemptFailure } from '../../run/events.js';
import { oneLine } from '../../lib/text.js';
import { commitWithHooks, hasCommitHooks } from './hooks.js';
import type { RunContext } from '../context.js';
import { withEntry } from './progress-file.js';
import { listCandidatesUnder, computeProgress, tasksReady } from '../../run/next-step.js';

/** Makes a task's candidate: its work on top of `onto`, with its tick and its progress entry, through the hooks. */
export async function commitCandidate(
  run: RunContext,
  key: string,
  onto: string,
  signal: AbortSignal,
): Promise<CommitResult> {
  const { state, repository } = run;
  const { work, finished, candidate } = state.record(key);
  const plan = await run.plans.at(onto);
  const task = findTaskToCommit(run, plan, key, onto);
  if (!task || !work || !finished) return { outcome: 'withdrawn' };
  if (candidate?.parent === onto && candidate.commit) return { outcome: 'stacked', commit: candidate.commit };
  const about = run.taskEvent(key);

  const { files, conflicts } = await rebaseChange(repository, work, onto);
  if (conflicts.length) {
    const message = `Its changes conflict with work that came first, in ${conflicts.join(', ')}.`;
    run.record(
      about({ type: 'attempt-failed', failure: { cause: 'conflict', message }, charged: false, final: false }),
    );
    return { outcome: 'withdrawn' };
  }

  const shown = { ...task, title: run.redactTitle(task) };
  const ticked = run.plans.isInPlace ? plan : plan.tick(key);
  const records = new Map(run.plans.isInPlace ? [] : [[ticked.record.path, ticked.record.content]]);
  const { progress } = run.manifest.papers;
  if (!isAbsolute(progress)) {
    const entry = { task: shown, statement: finished.statement, files: work.files };
    records.set(progress, withEntry(await repository.files(onto).read(progress), entry));
  }
  const message = formatCommitMessage(shown, finished.statement, run.stored.id);

  const made = await run.lanes.borrow(files, async (lane): Promise<string | AttemptFailure> => {
    await (lane.setup ? lane.checkOut(files) : lane.open(files, onto));
    await lane.writeAndStage(records);
    const tree = await lane.git.run(['write-tree']);
    lane.markHolding(tree, true);
    if (hasCommitHooks(lane)) {
      const log = join('logs', key, `hooks-${tree.slice(0, 10)}.log`);
      return commitWithHooks(run, lane, { files: tree, head: onto, log, message, ticked }, signal);
    }
    const commit = await repository.commitTree(tree, onto, message, 'public');
    lane.markHolding(commit, true);
    run.plans.remember(commit, ticked);
    return commit;
  });

  if (typeof made !== 'string') {
    run.record(about({ type: 'hook-refused', parent: onto, failure: made }));
    return { outcome: 'refused' };
  }
  if (run.manifest.fleet) await run.backend.saveRef(run.stored.ref('candidates', made), made);
  run.record(about({ type: 'stacked', commit: made, parent: onto }));
  return { outcome: 'stacked', commit: made };
}

/** The user may have ticked, removed, skipped or reordered the task since it was picked. */
function findTaskToCommit(run: RunContext, plan: Plan, key: string, onto: string): Task | undefined {
  const { state, settings } = run;
  if (run.isStopping || (onto !== run.manifest.base && !state.commits.has(onto))) return undefined;
  const ahead = listCandidatesUnder(state, onto).map(({ task }) => task);
  const task = tasksReady(run, plan, ahead, []).find((ready) => ready.task.key === key)?.task;
  return task && computeProgress(state, settings, task, ahead).next === 'queue' ? task : undefined;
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
