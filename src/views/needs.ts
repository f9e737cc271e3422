import type { Ledger } from '../run/ledger.js';
import type { TaskRecord } from '../run/task-record.js';
import { plural } from '../support/text.js';
import { command, handleOf, nameOf } from './names.js';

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

export function needsOf(ledger: Ledger): Need[] {
  const needs: Need[] = [];
  for (const record of ledger.records.values()) {
    const { key, rest, candidate, work } = record;
    if (ledger.tasks.get(key)?.done !== false || rest === 'skipped' || !(rest || candidate?.awaitsApproval)) continue;
    needs.push({ ...needOf(record, handleOf(ledger, key)), task: { ...nameOf(ledger, key), key }, ref: work?.ref });
  }
  if (ledger.lagging)
    needs.push({ kind: 'lagging', headline: 'The branch lags behind the run', message: ledger.lagging, remedies: [] });
  return needs;
}

export function approvalRemedies(handle: string): Remedy[] {
  return [
    { command: command('approve', handle), purpose: 'land it' },
    { command: command('retry', handle), purpose: 'have it done again' },
  ];
}

function needOf({ rest, approach, question, lastFailure, attempts, work }: TaskRecord, handle: string): Need {
  const act = (verb: string, purpose: string): Remedy => ({ command: command(verb, handle), purpose });
  const steer = (purpose: string): Remedy => ({ command: command('steer', '"..."', '--task', handle), purpose });
  const skip = act('skip', 'go on without it');

  if (!rest) return { kind: 'approval', headline: 'awaits approval', message: '', remedies: approvalRemedies(handle) };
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
  const approve = work ? [act('approve', 'take its work; the checks still run')] : [];
  const remedies = [act('retry', 'try again from its files'), ...approve, skip];
  return { kind: 'failed', headline: `failed after ${plural(attempts, 'attempt')}`, message, remedies };
}
