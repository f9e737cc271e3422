// Where a JSON or YAML plan keeps its tasks.
import { isTable } from '../../support/table.js';
import { inDependencyOrder } from '../graph.js';
import type { Path } from './document.js';
import { isText } from './fields.js';
import { namesIn, valuesOf, type FieldName } from './spellings.js';

export interface Entry {
  value: unknown;
  path: Path;
  phase?: number;
}

/** Every list of tasks, the preferred one first. The tasks of all phases are one list. */
export function taskLists(data: unknown): Entry[][] {
  if (Array.isArray(data)) return [data.map((value: unknown, index) => ({ value, path: [index] }))];
  const root = { value: data, path: [] };
  const phases = listsIn(root, 'phases').flat();
  const places = placesOf(phases);
  const phased = phases.flatMap((phase, index) =>
    listsIn(phase, 'list').map((list) => list.map((entry) => ({ ...entry, phase: places.get(String(index)) }))),
  );
  return [...listsIn(root, 'list'), ...(phased.length ? [phased.flat()] : [])];
}

function listsIn({ value: table, path }: Entry, field: FieldName): Entry[][] {
  if (!isTable(table)) return [];
  return (namesIn(table)[field] ?? []).flatMap((name) => {
    const list = table[name] ?? [];
    return Array.isArray(list) ? [list.map((value: unknown, index) => ({ value, path: [...path, name, index] }))] : [];
  });
}

/** Each phase's place, by its index: file order, but after the phases that it depends on, unless they form a cycle. */
function placesOf(phases: Entry[]): Map<string, number> {
  const keys = new Map(
    phases.flatMap((phase, index) => textsOf(phase, 'id', 'title').map((name) => [name, String(index)] as const)),
  );
  const nodes = phases.map((phase, index) => ({
    key: String(index),
    dependsOn: textsOf(phase, 'dependsOn').flatMap((name) => keys.get(name) ?? []),
  }));
  const order = inDependencyOrder(nodes);
  return new Map((order.length < nodes.length ? nodes : order).map(({ key }, place) => [key, place]));
}

/** The texts that an entry holds in these fields, in a form to compare. */
export function textsOf({ value }: Entry, ...fields: FieldName[]): string[] {
  if (!isTable(value)) return [];
  const names = namesIn(value);
  return fields
    .flatMap((field) => valuesOf(value, names[field]).flat())
    .filter(isText)
    .map((text) => text.trim().toLowerCase());
}
