// What a JSON or YAML plan says in words, as text for an agent to read.
import { isPlainObject, type PlainObject } from '../../lib/is-object.js';
import { matchFieldNames, type FieldName, type FieldNames } from './field-aliases.js';

const MARKERS: FieldName[] = ['flag', 'lastFlag', 'status'];
const FOR_THE_LOOP: FieldName[] = [
  ...MARKERS,
  ...(['id', 'priority', 'dependsOn', 'stage', 'optional', 'ambiguous', 'manual', 'model', 'closes'] as const),
];

/** Every field that the loop does not act on, since plans keep what matters under names of their own. */
export function taskText(task: PlainObject, names: FieldNames, title: string): string {
  const titleName = names.title?.filter((name) => task[name] === title) ?? [];
  return describeTable(task, names, [...namesOf(names, FOR_THE_LOOP), ...titleName]);
}

export function planContext(data: unknown): string {
  if (!isPlainObject(data)) return '';
  const names = matchFieldNames(data);
  const labels = namesOf(names, ['planName', 'branch']).filter((name) => typeof data[name] === 'string');
  return describeTable(data, names, [...namesOf(names, ['list', 'phases']), ...labels, 'metadata', '$schema']);
}

const namesOf = (names: FieldNames, fields: FieldName[]): string[] => fields.flatMap((field) => names[field] ?? []);

/** The description comes first, and needs no label. */
function describeTable(table: PlainObject, names: FieldNames, leftOut: string[]): string {
  const lead = names.description?.find((name) => typeof table[name] === 'string' && !leftOut.includes(name));
  const seen = new Set<unknown>([table]);
  const rest = describeFields(table, lead ? [...leftOut, lead] : leftOut, seen);
  return [lead && String(table[lead]).trim(), rest].filter(Boolean).join('\n\n');
}

function describeFields(table: PlainObject, leftOut: string[], seen: Set<unknown>): string {
  return Object.entries(table)
    .flatMap(([name, value]) => {
      const text = leftOut.includes(name) ? '' : describe(value, seen);
      if (!text) return [];
      return typeof value === 'string' && !text.includes('\n') ? `${name}: ${text}` : `${name}:\n  ${indent(text)}`;
    })
    .join('\n');
}

/** Each table is told once, however many YAML aliases lead to it. */
function describe(value: unknown, seen: Set<unknown>): string {
  if (typeof value === 'string') return value.trim();
  if (!value || seen.has(value)) return '';
  seen.add(value);
  if (isPlainObject(value)) return describeFields(value, namesOf(matchFieldNames(value), MARKERS), seen);
  return (value as unknown[])
    .map((item) => describe(item, seen))
    .filter(Boolean)
    .map((text) => `- ${indent(text)}`)
    .join('\n');
}

const indent = (text: string): string => text.replace(/\n(?=.)/g, '\n  ');
