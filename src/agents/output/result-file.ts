import { isPlainObject } from '../../lib/is-object.js';
import type { ProposedTask, SelfReport, Usage } from '../types.js';
import { bare, isVerdict, parseApproval, parseOutcome } from './outcome-aliases.js';

export interface ResultFile extends Partial<SelfReport> {
  usage: Usage;
  /** Whether it gives a verdict at all, readable or not. */
  hasVerdict: boolean;
}

const KEYS = {
  outcome: ['outcome', 'status', 'state', 'done', 'finished', 'complete', 'completed', 'success', 'passes'],
  /** Keys that are the outcome, and whose value may be its explanation. */
  named: ['question', 'questions', 'blocked', 'handoff', 'partly', 'partial', 'unchanged'],
  verdict: ['verdict', 'decision', 'approve', 'approved', 'approves'],
  summary: ['summary', 'reason', 'reasons', 'message', 'note', 'notes', 'feedback'],
  learnings: ['learnings', 'learning', 'lessons'],
  patterns: ['patterns', 'pattern', 'codebasepatterns'],
  needs: ['needs', 'need'],
  proposals: ['proposals', 'proposal'],
  unverified: ['unverified', 'notverified'],
  costUsd: ['costusd', 'cost', 'totalcostusd'],
  tokens: ['tokens', 'totaltokens'],
};
const NOTHING = /^(|none|no|n\/a|false)$/;

/** Reads what an agent wrote to `RALPH_RESULT`. It leaves out whatever the file does not say. */
export function readResultFile(content: string | undefined): ResultFile | undefined {
  if (content === undefined) return undefined;
  const fields = fieldsOf(content);
  if (!fields)
    return { outcome: 'unclear', summary: 'The result file is not a JSON object.', usage: {}, hasVerdict: true };
  const all = (keys: string[]): unknown[] => keys.flatMap((key) => fields.get(key) ?? []);
  const texts = (keys: string[]): string[] =>
    all(keys).filter((value): value is string => typeof value === 'string' && !NOTHING.test(bare(value)));
  const amount = (keys: string[]): number | undefined =>
    all(keys).find((value): value is number => Number.isFinite(value) && Number(value) >= 0);

  // "result" may as well hold a sentence.
  const stated = [
    ...all(KEYS.outcome),
    ...all(['result']).filter((word) => isVerdict(word) || parseOutcome([word]) !== 'unclear'),
  ];
  const named = KEYS.named.filter((key) => fields.get(key) === true || texts([key]).length > 0);
  const outcomes = [...stated.filter((word) => !isVerdict(word)), ...named.map((key) => key.replace(/s$/, ''))];
  const verdicts = [...all(KEYS.verdict), ...stated.filter(isVerdict)];
  // A plan may number its tasks.
  const needs = all(KEYS.needs).flatMap((id) =>
    typeof id === 'string' || typeof id === 'number' ? splitIds(String(id)) : [],
  );
  return {
    outcome: outcomes.length > 0 ? parseOutcome(outcomes) : undefined,
    needs,
    proposals: all(KEYS.proposals).flatMap((value) => toProposal(value) ?? []),
    unverified: texts(KEYS.unverified),
    summary: texts([...KEYS.named, ...KEYS.summary]).join('\n'),
    learnings: texts(KEYS.learnings),
    patterns: texts(KEYS.patterns),
    approves: parseApproval(verdicts),
    hasVerdict: verdicts.length > 0,
    usage: { tokens: amount(KEYS.tokens), costUsd: amount(KEYS.costUsd) },
  };
}

export const splitIds = (ids: string): string[] =>
  ids
    .split(',')
    .map((id) => id.trim())
    .filter((id) => !NOTHING.test(bare(id)));

/** In a text, the first line is the title and the rest the description. */
export function toProposal(value: unknown): ProposedTask | undefined {
  const parts = isPlainObject(value) ? [value.title, value.description] : [value];
  const [title = '', ...rest] = parts
    .filter((part) => typeof part === 'string')
    .join('\n')
    .trim()
    .split('\n');
  return NOTHING.test(bare(title)) ? undefined : { title: title.trim(), description: rest.join('\n').trim() };
}

function fieldsOf(content: string): Map<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(content.trim());
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return undefined;
    return new Map(Object.entries(value).map(([key, field]) => [bare(key), field]));
  } catch {
    return undefined;
  }
}
