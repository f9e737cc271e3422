import { plural } from '../lib/text.js';
import type { StoredRun } from '../run/store.js';
import type { TaskRecord, TaskState } from '../run/task-state.js';
import { command, getTaskName, isLatest, taskArguments } from './task-names.js';

export interface SuggestedCommand {
  command: string;
  purpose: string;
}

/** Something that only a person can decide. */
export interface ActionItem {
  kind: 'failed' | 'too-large' | 'question' | 'approach' | 'approval' | 'lagging';
  task?: { id: string; key: string; title: string };
  /** A few words of ours, such as "failed after 3 attempts". */
  headline: string;
  /** The failure, the question or the reviewer's reasons. */
  message: string;
  /** Where the task's work is kept. */
  ref?: string;
  /** Any one of them will do. */
  remedies: SuggestedCommand[];
}

const needsPerson = (state: TaskState): boolean =>
  state.kind === 'queued'
    ? state.candidate.status === 'awaits-approval'
    : state.kind === 'failed' || state.kind === 'waiting';

export function listActionItems(run: StoredRun): ActionItem[] {
  const { state } = run.journal;
  const stuck = [...state.records.values()].filter(
    (record) => state.tasks.get(record.key)?.done === false && needsPerson(record.state),
  );
  const latest = !stuck.length || isLatest(run);
  const needs = stuck.map((record): ActionItem => {
    const { key, work } = record;
    return {
      ...toActionItem(record, taskArguments(run, key, latest)),
      task: { ...getTaskName(state, key), key },
      ref: work?.files.length ? work.ref : undefined,
    };
  });
  if (state.lagging)
    needs.push({ kind: 'lagging', headline: 'The branch lags behind the run', message: state.lagging, remedies: [] });
  return needs;
}

export function approvalCommands(target: string): SuggestedCommand[] {
  return [
    { command: command('approve', target), purpose: 'land it' },
    { command: command('retry', target), purpose: 'have it done again' },
  ];
}

function toActionItem(
  { state, approach, question, lastFailure, attempts, work }: TaskRecord,
  target: string,
): ActionItem {
  const act = (verb: string, purpose: string): SuggestedCommand => ({ command: command(verb, target), purpose });
  const steer = (purpose: string): SuggestedCommand => ({
    command: command('steer', '"..."', '--task', target),
    purpose,
  });
  const skip = act('skip', 'go on without it');

  if (state.kind === 'queued')
    return { kind: 'approval', headline: 'awaits approval', message: '', remedies: approvalCommands(target) };
  if (state.kind === 'waiting' && state.for === 'approach') {
    const remedies = [steer('say how to go about it'), act('approve', 'accept the approach'), skip];
    return { kind: 'approach', headline: 'has no accepted approach', message: approach?.reasons ?? '', remedies };
  }
  if (state.kind === 'waiting')
    return { kind: 'question', headline: 'has a question', message: question ?? '', remedies: [steer('answer'), skip] };

  const message = lastFailure?.message ?? '';
  if (lastFailure?.cause === 'too-large') {
    const remedies = [act('retry', 'try it as it is'), skip];
    return { kind: 'too-large', headline: 'is too large: split it in the plan', message, remedies };
  }
  // Work with no files is a claim that nothing needed changing, which only a reviewer can have refused.
  const isWorthTaking = work && !work.conflicts.length && (work.files.length || lastFailure?.cause === 'review');
  const approve = isWorthTaking ? [act('approve', 'take its work; the checks still run')] : [];
  const remedies = [act('retry', 'try again from its files'), ...approve, skip];
  return { kind: 'failed', headline: `failed after ${plural(attempts, 'attempt')}`, message, remedies };
}
