import { oneLine } from '../../lib/text.js';
import { splitIds, toProposal, type ResultFile } from './result-file.js';
import { parseApproval, parseOutcome, type Outcome } from './outcome-aliases.js';
import type { SelfReport } from '../types.js';

const LONGEST_SUMMARY = 4000;
const LONGEST_NOTE = 1000;
const MOST_NOTES = 20;
const MOST_ITEMS = 100;
const LONGEST_TITLE = 200;

const TAG = /<(outcome|verdict|promise|needs|proposal|unverified)>([^<>]{1,2000})<\/\1>/gi;
const CLOSING_TAGS = new RegExp(`(?:${TAG.source}[\\s*_\`.]*)+$`, 'i');
const OPENING_TAGS = new RegExp(`^(?:[\\s*_]*${TAG.source})+[*_]*\\n`, 'i');
/** What comes before a tag that is being talked about, as in a prompt, and not used. */
const LEAD_IN = /(\b(with|or|write|print|output|say|emit|give|not|never|example)|[|/])[\s:*_`"']*$/i;

/** The result file comes first, then the tags of the last message, then whatever `otherwise` makes of that. */
export function readSelfReport(
  file: ResultFile | undefined,
  lastMessage: string,
  otherwise: (message: string) => Outcome,
): SelfReport {
  const message = withoutMiddle(lastMessage);
  const outcomes = tagValues(message, 'outcome');
  const needs = firstFilled(file?.needs, tagValues(message, 'needs').flatMap(splitIds));
  const proposals = firstFilled(
    file?.proposals,
    tagValues(message, 'proposal').flatMap((text) => toProposal(text) ?? []),
  );
  const unverified = firstFilled(file?.unverified, tagValues(message, 'unverified'));
  return {
    outcome: file?.outcome ?? (outcomes.length > 0 ? parseOutcome(outcomes) : needs ? 'needs' : otherwise(message)),
    summary: withoutMiddle(file?.summary ?? '') || message.replace(TAG, '').trim(),
    learnings: bounded(file?.learnings),
    patterns: bounded(file?.patterns),
    approves: file?.hasVerdict ? file.approves : parseApproval(tagValues(message, 'verdict')),
    needs: needs && bounded(needs, MOST_ITEMS),
    proposals: proposals?.slice(0, MOST_ITEMS).map(({ title, description }) => ({
      title: oneLine(title, LONGEST_TITLE),
      description: withoutMiddle(description),
    })),
    unverified: unverified && bounded(unverified, MOST_ITEMS),
  };
}

const firstFilled = <T>(...lists: (T[] | undefined)[]): T[] | undefined => lists.find((list) => list?.length);

/** A tag counts where it closes the message, or has its first line to itself. Elsewhere it is a quotation. */
function tagValues(message: string, name: string): string[] {
  const closing = CLOSING_TAGS.exec(message);
  const isUsed = closing && !LEAD_IN.test(message.slice(0, closing.index).slice(-100));
  const tags = `${OPENING_TAGS.exec(message)?.[0] ?? ''}${isUsed ? closing[0] : ''}`;
  return [...tags.matchAll(TAG)].flatMap(([, tag, value = '']) => (tag?.toLowerCase() === name ? [value] : []));
}

export const promisesCompletion = (message: string): boolean =>
  tagValues(message, 'promise').some((value) => value.trim() === 'COMPLETE');

const bounded = (notes: string[] = [], most = MOST_NOTES): string[] =>
  notes.slice(0, most).map((note) => note.slice(0, LONGEST_NOTE));

const withoutMiddle = (text: string): string =>
  text.length > LONGEST_SUMMARY
    ? `${text.slice(0, LONGEST_SUMMARY / 4)}\n…\n${text.slice(3 - (LONGEST_SUMMARY * 3) / 4)}`
    : text;
