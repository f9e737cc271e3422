import type { SelfReport } from '../types.js';

export type Outcome = SelfReport['outcome'];

/** From the most doubtful, which wins when an agent says several things at once. */
const OUTCOMES: [Outcome, RegExp][] = [
  ['question', /^(question|ask|needs?(input|clarification|info))$/],
  ['needs', /^(needs?|needstasks?|dependson)$/],
  ['blocked', /^(blocked|stuck|impossible)$/],
  ['handoff', /^(handoff|handover|toolarge|toobig|split)$/],
  [
    'partly',
    /^((partly|partial|partially)(done|finished|completed?)?|incomplete|unfinished|inprogress|notdone|false|no|fail|failed|failure|error)$/,
  ],
  ['unchanged', /^(unchanged|nochanges?(needed)?|noop|nothingtodo|alreadydone)$/],
  ['finished', /^(finished|done|completed?|success|successful|succeeded|ok|pass|passed|true|yes)$/],
];
const APPROVAL = /^(approved?|accept|accepted|lgtm)$/;
const YES = /^(yes|true|pass|passed|ok)$/;
const REJECTION = /^(reject|rejected|replan|revise|deny|denied|notapproved|requestchanges|changesrequested)$/;
const NO = /^(no|false|fail|failed)$/;

/** Case, spaces, hyphens and underscores make no difference, in keys or values. */
export const bare = (word: unknown): string =>
  typeof word === 'object'
    ? ''
    : String(word)
        .toLowerCase()
        .replace(/[\s_.!-]/g, '');

export function parseOutcome(words: unknown[]): Outcome {
  const spelt = words.map(bare);
  const outcome = OUTCOMES.find(([, pattern]) => spelt.some((word) => pattern.test(word)))?.[0] ?? 'unclear';
  const isAllKnown = spelt.every((word) => OUTCOMES.some(([, pattern]) => pattern.test(word)));
  return outcome === 'finished' && !isAllKnown ? 'unclear' : outcome;
}

/** Whether a word is a verdict even where no verdict was announced, as "yes" is not. */
export const isVerdict = (word: unknown): boolean => APPROVAL.test(bare(word)) || REJECTION.test(bare(word));

/** One no outweighs any yes, and so does a word that is neither. */
export function parseApproval(words: unknown[]): boolean | undefined {
  const spelt = words.map(bare);
  if (spelt.some((word) => REJECTION.test(word) || NO.test(word))) return false;
  return (spelt.length > 0 && spelt.every((word) => APPROVAL.test(word) || YES.test(word))) || undefined;
}
