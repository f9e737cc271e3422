import type { StoredRun } from '../run/store.js';
import type { TaskRecord } from '../run/task-record.js';
import { plural } from '../support/text.js';
import { aimAt, command, isLatest, nameOf } from './names.js';

export interface Remedy {
  command: string;
  purpose: string;
}

/** Something that only a person can settle. */
export interface Need {
  kind: 'failed' | 'too-large' | 'question' | 'approach' | 'approval' | 'lagging';
  task?: { id: string; key: string; title: string };
  /** A few words of ours, such as "failed after 3 attempts". */
  headline: string;
  /** The failure, the question or the reviewer's reasons. */
  message: string;
  /** Where the task's work is kept. */
  ref?: string;
  /** Any one of them will do. */
  remedies: Remedy[];
}

export function needsOf(run: StoredRun): Need[] {
  const { ledger } = run.journal;
  const stuck = [...ledger.records.values()].filter(
    ({ key, rest, candidate }) =>
      ledger.tasks.get(key)?.done === false && rest !== 'skipped' && (rest || candidate?.awaitsApproval),
  );
  const latest = !stuck.length || isLatest(run);
  const needs = stuck.map((record): Need => {
    const { key, work } = record;
    return {
      ...needOf(record, aimAt(run, key, latest)),
      task: { ...nameOf(ledger, key), key },
      ref: work?.files.length ? work.ref : undefined,
    };
  });
  if (ledger.lagging)
    needs.push({ kind: 'lagging', headline: 'The branch lags behind the run', message: ledger.lagging, remedies: [] });
  return needs;
}

export function approvalRemedies(aim: string): Remedy[] {
  return [
    { command: command('approve', aim), purpose: 'land it' },
    { command: command('retry', aim), purpose: 'have it done again' },
  ];
}

function needOf({ rest, approach, question, lastFailure, attempts, work }: TaskRecord, aim: string): Need {
  const act = (verb: string, purpose: string): Remedy => ({ command: command(verb, aim), purpose });
  const steer = (purpose: string): Remedy => ({ command: command('steer', '"..."', '--task', aim), purpose });
  const skip = act('skip', 'go on without it');

  if (!rest) return { kind: 'approval', headline: 'awaits approval', message: '', remedies: approvalRemedies(aim) };
  if (rest === 'waiting' && approach?.approved === false) {
    const remedies = [steer('say how to go about it'), act('approve', 'accept the approach'), skip];
    return { kind: 'approach', headline: 'has no accepted approach', message: approach.reasons ?? '', remedies };
  }
  if (rest === 'waiting')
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
