// Where a JSON or YAML plan keeps its tasks.
import { isPlainObject } from '../../lib/is-object.js';
import { inDependencyOrder } from '../graph.js';
import type { Path } from './document.js';
import { isText } from './fields.js';
import { matchFieldNames, readValues, type FieldName } from './field-aliases.js';

export interface ListItem {
  value: unknown;
  path: Path;
  phase?: number;
}

/** Every list of tasks, the preferred one first. The tasks of all phases are one list. */
export function taskLists(data: unknown): ListItem[][] {
  if (Array.isArray(data)) return [data.map((value: unknown, index) => ({ value, path: [index] }))];
  const root = { value: data, path: [] };
  const phases = listsIn(root, 'phases').flat();
  const places = placesOf(phases);
  const phased = phases.flatMap((phase, index) =>
    listsIn(phase, 'list').map((list) => list.map((entry) => ({ ...entry, phase: places.get(String(index)) }))),
  );
  return [...listsIn(root, 'list'), ...(phased.length ? [phased.flat()] : [])];
}

function listsIn({ value: table, path }: ListItem, field: FieldName): ListItem[][] {
  if (!isPlainObject(table)) return [];
  return (matchFieldNames(table)[field] ?? []).flatMap((name) => {
    const list = table[name] ?? [];
    return Array.isArray(list) ? [list.map((value: unknown, index) => ({ value, path: [...path, name, index] }))] : [];
  });
}

/** Each phase's place, by its index: file order, but after the phases that it depends on, unless they form a cycle. */
function placesOf(phases: ListItem[]): Map<string, number> {
  const keys = new Map(
    phases.flatMap((phase, index) => readTexts(phase, 'id', 'title').map((name) => [name, String(index)] as const)),
  );
  const nodes = phases.map((phase, index) => ({
    key: String(index),
    dependsOn: readTexts(phase, 'dependsOn').flatMap((name) => keys.get(name) ?? []),
  }));
  const order = inDependencyOrder(nodes);
  return new Map((order.length < nodes.length ? nodes : order).map(({ key }, place) => [key, place]));
}

/** The texts that an entry holds in these fields, in a form to compare. */
export function readTexts({ value }: ListItem, ...fields: FieldName[]): string[] {
  if (!isPlainObject(value)) return [];
  const names = matchFieldNames(value);
  return fields
    .flatMap((field) => readValues(value, names[field]).flat())
    .filter(isText)
    .map((text) => text.trim().toLowerCase());
}
