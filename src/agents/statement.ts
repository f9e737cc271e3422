import type { ResultFile } from './result-file.js';
import { approvalOf, outcomeOf, type Outcome } from './spellings.js';
import type { Statement } from './types.js';

const LONGEST_SUMMARY = 4000;
const LONGEST_NOTE = 1000;
const MOST_NOTES = 20;

const TAG = /<(outcome|verdict|promise)>([^<>]{1,40})<\/\1>/gi;
const CLOSING_TAGS = new RegExp(`(?:${TAG.source}[\\s*_\`.]*)+$`, 'i');
/** What comes before a tag that is being talked about, as in a prompt, and not used. */
const LEAD_IN = /(\b(with|or|write|print|output|say|emit|give|not|never|example)|[|/])[\s:*_`"']*$/i;

/** The result file comes first, then the tags that close the last message, then whatever `otherwise` makes of that. */
export function statementOf(
  file: ResultFile | undefined,
  lastMessage: string,
  otherwise: (message: string) => Outcome,
): Statement {
  const message = lastMessage.slice(-2 * LONGEST_SUMMARY);
  const outcomes = closingTags(message, 'outcome');
  return {
    outcome: file?.outcome ?? (outcomes.length > 0 ? outcomeOf(outcomes) : otherwise(message)),
    summary: file?.summary?.slice(0, LONGEST_SUMMARY) || message.replace(TAG, '').trim().slice(-LONGEST_SUMMARY),
    learnings: bounded(file?.learnings),
    patterns: bounded(file?.patterns),
    approves: file?.hasVerdict ? file.approves : approvalOf(closingTags(message, 'verdict')),
  };
}

function closingTags(message: string, name: string): string[] {
  const closing = CLOSING_TAGS.exec(message);
  if (!closing || LEAD_IN.test(message.slice(0, closing.index).slice(-100))) return [];
  return [...closing[0].matchAll(TAG)].flatMap(([, tag, value = '']) => (tag?.toLowerCase() === name ? [value] : []));
}

export const promisesCompletion = (message: string): boolean =>
  closingTags(message, 'promise').some((value) => value.trim() === 'COMPLETE');

const bounded = (notes: string[] = []): string[] =>
  notes.slice(0, MOST_NOTES).map((note) => note.slice(0, LONGEST_NOTE));
