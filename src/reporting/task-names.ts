import { UsageError } from '../lib/errors.js';
import type { TaskOutline } from '../run/event-parts.js';
import type { RunState } from '../run/run-state.js';
import { StoredRun } from '../run/store.js';

const repeatedIds = new WeakMap<RunState['tasks'], Set<string>>();

function findRepeatedIds(tasks: RunState['tasks']): Set<string> {
  const seen = new Set<string>();
  const repeats = new Set<string>();
  for (const { id } of tasks.values()) (seen.has(id) ? repeats : seen).add(id);
  repeatedIds.set(tasks, repeats);
  return repeats;
}

/** What to type for a task: its id, unless that repeats, is another's key or would need quoting. */
export function displayId({ tasks }: RunState, key: string): string {
  const id = tasks.get(key)?.id;
  const repeats = repeatedIds.get(tasks) ?? findRepeatedIds(tasks);
  return id !== undefined && /^\w[\w.-]*$/.test(id) && !repeats.has(id) && !tasks.has(id) ? id : key;
}

/** A task that has left the plan is known by its key alone. */
export function getTaskName({ tasks }: RunState, key: string): Pick<TaskOutline, 'id' | 'title'> {
  const { id, title } = tasks.get(key) ?? { id: key, title: '' };
  return { id, title };
}

export const command = (...words: string[]): string => ['ralph-temporal', ...words].join(' ');

/** Commands act on the repository's latest run unless they are given another. */
export const isLatest = ({ id, manifest }: StoredRun): boolean =>
  StoredRun.all().find((other) => other.manifest.root === manifest.root)?.id === id;

/** The words that aim a command at a task. */
export const taskArguments = ({ id, journal }: StoredRun, key: string, latest: boolean): string =>
  `${displayId(journal.state, key)}${latest ? '' : ` --run ${id}`}`;

/** The key of the task that the user named. */
export function resolveTaskKey({ tasks, records }: RunState, handle: string): string {
  if (tasks.has(handle) || records.has(handle)) return handle;
  const keys = [...tasks.values()].filter(({ id }) => id === handle).map(({ key }) => key);
  if (keys[0] !== undefined && keys.length === 1) return keys[0];
  throw new UsageError(
    keys.length
      ? `${keys.length} tasks have the id "${handle}". Name one of them: ${keys.join(', ')}.`
      : `The run has no task "${handle}". \`${command('status')}\` lists its tasks.`,
  );
}
