import { plural } from '../lib/text.js';
import { findMerge, isFinishedByMerge } from '../run/merges.js';
import { listOpenProposals } from '../run/proposals.js';
import { getRecord } from '../run/run-state.js';
import type { StoredRun } from '../run/store.js';
import type { TaskRecord, TaskState } from '../run/task-state.js';
import { command, getTaskName, isLatest, taskArguments } from './task-names.js';

export interface SuggestedCommand {
  command: string;
  purpose: string;
}

/** Something that only a person can decide. */
export interface ActionItem {
  kind: 'failed' | 'too-large' | 'question' | 'approach' | 'approval' | 'person' | 'proposal' | 'lagging';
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
  const stuck = [...state.tasks.values()]
    .flatMap(({ key, done }) => (done ? [] : getRecord(state, key)))
    .filter((record) => needsPerson(record.state));
  const proposals = isFinishedByMerge(state) ? [] : listOpenProposals(state);
  const latest = !(stuck.length + proposals.length) || isLatest(run);
  const ofRun = latest ? [] : ['--run', run.id];
  const needs = stuck.map((record): ActionItem => {
    const { key, work } = record;
    const item = toActionItem(record, taskArguments(run, key, latest));
    const merge = findMerge(state, key);
    return {
      ...item,
      ...(merge && { remedies: listMergeRemedies(item, taskArguments(run, key, latest)) }),
      task: { ...getTaskName(state, key), key },
      ref: work?.files.length ? work.ref : undefined,
    };
  });
  for (const { id, task: key, title, description, refusal } of proposals)
    needs.push({
      kind: 'proposal',
      task: { ...getTaskName(state, key), key },
      headline: `proposes a task, ${id}`,
      message: [title, description, refusal].filter(Boolean).join('\n'),
      remedies: refusal ? [] : [{ command: command('accept', id, ...ofRun), purpose: 'add it to the plan' }],
    });
  if (state.lagging)
    needs.push({ kind: 'lagging', headline: 'The branch lags behind the run', message: state.lagging, remedies: [] });
  return needs;
}

/** A person who merges by hand needs no command: the run sees the commit. */
function listMergeRemedies({ kind, remedies }: ActionItem, target: string): SuggestedCommand[] {
  const useless = ['done', 'skip', ...(kind === 'person' ? ['retry'] : [])].map((verb) => command(verb, target));
  const kept = remedies.filter((remedy) => !useless.includes(remedy.command));
  const giveUp = { command: command('skip', target), purpose: 'give up the merge' };
  return kind === 'approval' ? remedies : [...kept, giveUp];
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
  const done = act('done', 'you did it; the checks still run');
  if (state.kind === 'waiting' && state.for === 'person') {
    const other = attempts ? steer('tell its agent how to go on') : act('retry', 'give it to an agent');
    const message = lastFailure?.message ?? 'The plan marks it as manual.';
    return { kind: 'person', headline: 'needs a person', message, remedies: [done, other, skip] };
  }
  if (state.kind === 'waiting')
    return { kind: 'question', headline: 'has a question', message: question ?? '', remedies: [steer('answer'), skip] };

  const message = lastFailure?.message ?? '';
  if (lastFailure?.cause === 'too-large') {
    const remedies = [act('retry', 'try it as it is'), skip];
    return { kind: 'too-large', headline: 'is too large: split it in the plan', message, remedies };
  }
  // Work with no files is a merge that keeps the run's side, or a claim that nothing needed changing, which only a
  // reviewer can have refused.
  const hasWork =
    work && !work.conflicts.length && (work.files.length || work.merged?.length || lastFailure?.cause === 'review');
  // Approval overrules an agent or a reviewer. A check or a hook would only refuse the same work again.
  const isWorthTaking = hasWork && !['check', 'hook', 'conflict'].includes(lastFailure?.cause ?? '');
  const approve = isWorthTaking ? [act('approve', 'take its work; the checks still run')] : [];
  const remedies = [act('retry', 'try again from its files'), steer('try again, with a hint'), ...approve, skip];
  return { kind: 'failed', headline: `failed after ${plural(attempts, 'attempt')}`, message, remedies };
}
