import type { TaskOutline } from '../run/events.js';
import type { Ledger } from '../run/ledger.js';

const repeatedIds = new WeakMap<Ledger['tasks'], Set<string>>();

function repeatsIn(tasks: Ledger['tasks']): Set<string> {
  const seen = new Set<string>();
  const repeats = new Set<string>();
  for (const { id } of tasks.values()) (seen.has(id) ? repeats : seen).add(id);
  repeatedIds.set(tasks, repeats);
  return repeats;
}

/** What to type for a task: its id, unless that repeats or would need quoting. */
export function handleOf({ tasks }: Ledger, key: string): string {
  const id = tasks.get(key)?.id;
  const repeats = repeatedIds.get(tasks) ?? repeatsIn(tasks);
  return id !== undefined && /^\w[\w.-]*$/.test(id) && !repeats.has(id) ? id : key;
}

/** A task that has left the plan is known by its key alone. */
export function nameOf({ tasks }: Ledger, key: string): Pick<TaskOutline, 'id' | 'title'> {
  const { id, title } = tasks.get(key) ?? { id: key, title: '' };
  return { id, title };
}

export const command = (...words: string[]): string => ['ralph-temporal', ...words].join(' ');
