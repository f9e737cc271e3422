// What a task's commit is to hold, before any hook has seen it.
import type { Plan, Task } from '../../plan/types.js';
import { findMerge } from '../../run/merges.js';
import type { TaskRecord } from '../../run/task-state.js';
import { draftMerge } from '../merge/draft-merge.js';
import type { Needs } from '../services.js';
import { describeWork } from './describe-work.js';
import { listCommitMessages } from './message.js';
import { progressToCommit } from './progress-file.js';
import type { CommitDraft } from './types.js';

type DraftNeeds = Needs<'stored' | 'repository' | 'recorder' | 'plans' | 'redactor' | 'readSettings'>;

export interface CommitInput {
  plan: Plan;
  task: Task;
  record: TaskRecord;
  /** The tree of `onto` with the task's work in it. */
  files: string;
  onto: string;
}

export async function draftCommit(
  run: DraftNeeds,
  { plan, task, record, files, onto }: CommitInput,
): Promise<CommitDraft> {
  const { stored, repository, plans } = run;
  const description = describeWork(record);
  const merge = findMerge(run.recorder.state, task.key);
  if (merge) return draftMerge(run, merge, files, description.summaries);

  const shown = { ...task, title: run.redactor.redactCertain(task.title) };
  const { plan: ticked, files: ticks } = plans.tickInCommit(plan, task.key);
  const entry = { task: shown, description, files: record.work?.files ?? [] };
  const progress = await progressToCommit(stored.manifest.planPaths.progress, repository.files(onto), entry);
  const redone = record.redo ? [`Done again, because: ${run.redactor.redact(record.redo.reason)}`] : [];
  const messages = listCommitMessages({
    task: shown,
    summaries: [...redone, ...description.summaries],
    run: stored.id,
    template: run.readSettings().commit_message,
  });
  return { files, written: new Map([...ticks, ...progress]), messages, plan: ticked };
}

/** `onto`, and then each commit that the work merged and that `onto` does not have yet. */
export async function listParents(
  { repository }: Needs<'repository'>,
  { record, onto }: CommitInput,
): Promise<string[]> {
  const parents = [onto];
  for (const commit of record.work?.merged ?? [])
    if (!(await repository.isAncestor(commit, onto))) parents.push(commit);
  return parents;
}
