import type { PlainObject } from '../../lib/is-object.js';

/** What people call each field, the preferred name first. Case, `_`, `-` and spaces do not count. */
const FIELD_ALIASES = {
  list: ['userStories', 'stories', 'tasks'],
  phases: ['phases'],
  planName: ['project', 'projectName', 'name', 'title', 'feature'],
  branch: ['branchName', 'branch'],
  planCommands: ['qualityGates', 'buildCommand', 'testCommand'],
  /** Tables at the top that may hold the plan's own fields. */
  about: ['feature', 'project', 'projectContext'],

  id: ['id', 'storyId', 'taskId'],
  title: ['title', 'name', 'task', 'story', 'description'],
  flag: ['passes', 'passed', 'complete', 'completed', 'done'],
  /** Says that a task is done only where nothing else does. */
  lastFlag: ['tested'],
  status: ['status'],
  priority: ['priority'],
  dependsOn: ['dependsOn', 'dependencies', 'blockedBy'],
  stage: ['parallelGroup'],
  optional: ['optional', 'skipped'],
  ambiguous: ['ambiguous'],
  manual: ['manual', 'human', 'humanOnly', 'requiresHuman', 'needsHuman'],
  /** Marks a task as manual where it names a person, and not an agent. */
  doer: ['assignee', 'owner', 'executor', 'type'],
  model: ['model'],
  closes: ['closes'],
  description: ['description'],
  criteria: ['acceptanceCriteria', 'acceptance', 'criteria', 'steps', 'subtasks', 'verification', 'tests', 'test'],
  commands: ['testCommands', 'testCommand', 'testSteps', 'suggestedTests'],
};

export type FieldName = keyof typeof FIELD_ALIASES;
export type FieldNames = Partial<Record<FieldName, string[]>>;

/** Each way to write "no", with the "yes" that goes with it. */
export const YES_FOR = new Map(Object.entries({ false: 'true', no: 'yes', n: 'y', off: 'on', 0: '1' }));

const DONE_WORD =
  /^\W*(?:done|completed?|passe[ds]|pass|passing|merged|closed|finished|implemented|resolved|shipped|verified|✅)(?!\w|-[a-z])/i;
const HEDGE = /\?|\b(?:not|but|except|partly|partial|partially|mostly|pending|awaiting|needs|needed|\d\d?(?=%))\b/i;

/** By its leading word, as in `done (PR #12)`, unless the rest takes that back. */
export const saysDone = (status: string): boolean => DONE_WORD.test(status) && !HEDGE.test(status);
/** With no remark, which would be untrue of another task. */
export const saysOnlyDone = (status: string): boolean =>
  saysDone(status) && !/[\p{L}\d]/u.test(status.replace(DONE_WORD, ''));

export const SET_ASIDE_STATUS = /^(skipped|cancell?ed|deferred|won'?t[ _-]?(do|fix))$/i;

export const MANUAL_WORD = /^@?(manual|human|person)$/i;

/** By rank, on the scale of `P0` to `P3`. */
export const PRIORITY_WORDS = [
  /^(critical|urgent|blocker|highest)/i,
  /^(high|must)/i,
  /^(med|normal|should)/i,
  /^(low|could|nice)/i,
];

const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
const MEANINGS = Object.entries(FIELD_ALIASES).flatMap(([field, names]) =>
  names.map((name, rank) => ({ field: field as FieldName, name: plain(name), rank })),
);
// A plan repeats the same few names in every task.
const meaningsByName = new Map<string, typeof MEANINGS>();

/** The names under which a table holds each field, the preferred one first. */
export function matchFieldNames(table: PlainObject): FieldNames {
  const names: FieldNames = {};
  for (const name of Object.keys(table)) {
    const meanings = meaningsByName.get(name) ?? MEANINGS.filter((meaning) => meaning.name === plain(name));
    meaningsByName.set(name, meanings);
    for (const { field, rank } of meanings) (names[field] ??= [])[rank] = name;
  }
  for (const field of Object.keys(names) as FieldName[]) names[field] = names[field]?.filter(Boolean);
  return names;
}

/** What a table holds for a field under any of its names, but for blanks. */
export const readValues = (table: PlainObject, names: string[] = []): unknown[] =>
  names.map((name) => table[name]).filter((value) => value !== null && (typeof value !== 'string' || value.trim()));

export function parseBoolean(value: unknown): boolean | undefined {
  const word = typeof value === 'string' ? value.trim().toLowerCase() : '';
  return YES_FOR.has(word) ? false : [...YES_FOR.values()].includes(word) || undefined;
}
