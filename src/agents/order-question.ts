// Asks an agent which tasks need which. The answer is a guess, so only what can do no harm is taken from it.
import { parse } from 'jsonc-parser';
import { isPlainObject, type PlainObject } from '../lib/is-object.js';
import { oneLine } from '../lib/text.js';
import { groupBy } from '../plan/graph.js';
import type { Task } from '../plan/types.js';

export type TaskToOrder = Pick<Task, 'id' | 'key' | 'title' | 'text'>;

const LONGEST_CONTEXT = 2000;
const LONGEST_TASK = 1500;
const ALL_TASKS = 100_000;

/** `tasks` are the open ones, in the order in which they would run one at a time. `asked` are some of them. */
export function orderQuestion(tasks: TaskToOrder[], context: string, asked = tasks): string {
  const nameOf = namesOf(tasks);
  const share = Math.max(1, Math.min(LONGEST_TASK, Math.floor(ALL_TASKS / tasks.length)));
  const listed = tasks.map((task) =>
    JSON.stringify({ id: nameOf(task), title: oneLine(task.title, 200), text: oneLine(task.text, share) }),
  );
  const which = asked.length < tasks.length ? `these tasks: ${asked.map(nameOf).join(', ')}` : 'every task';
  return `Say which of the tasks below need which, so that the others can be worked on at the same time.
Do none of the work, and change no file in the project. You may read its code.

A task needs an earlier one if it uses what that one makes, such as a function, a table, a route or a package, or if both rewrite the same lines. Touching one file in different places is no need. A task that tests, documents or polishes other tasks needs them.
Name only earlier tasks, and only those that it needs directly.

<plan>
${[oneLine(context, LONGEST_CONTEXT), ...listed].filter(Boolean).join('\n')}
</plan>

Answer for ${which}, with an empty list for one that needs none. Put JSON of this shape, and nothing else, in your last message:
{"dependsOn": {"<id>": ["<id of an earlier task>"], "<another id>": []}}
`;
}

/**
 * The keys of the earlier tasks that each asked task needs. Other names are dropped, so there is never a cycle.
 * A task that the answer passes over needs all before it. Undefined if the answer speaks of no asked task.
 */
export function readOrderAnswer(
  answer: string,
  tasks: TaskToOrder[],
  asked = tasks,
): Map<string, string[]> | undefined {
  const nameOf = namesOf(tasks);
  const said = new Map(Object.entries(findTable(answer) ?? {}));
  if (!asked.some((task) => Array.isArray(said.get(nameOf(task))))) return undefined;
  const askedKeys = new Set(asked.map(({ key }) => key));
  const earlier = new Map<string, string>();
  const needs = new Map<string, string[]>();
  for (const task of tasks) {
    const names = said.get(nameOf(task));
    if (askedKeys.has(task.key)) {
      const keys = Array.isArray(names)
        ? names.flatMap((name) => earlier.get(String(name).trim()) ?? [])
        : earlier.values();
      needs.set(task.key, [...new Set(keys)]);
    }
    earlier.set(nameOf(task), task.key);
  }
  return needs;
}

/** Ids may repeat, and keys never do. */
function namesOf(tasks: TaskToOrder[]): (task: TaskToOrder) => string {
  const byId = groupBy(tasks, ({ id }) => [id]);
  return ({ id, key }) => (byId.get(id)?.length === 1 ? id : key);
}

/** The last such table, whatever talk or code fence is around it. */
function findTable(answer: string): PlainObject | undefined {
  const last = Array.from(answer.matchAll(/"dependsOn"\s*:\s*(\{[^{}]*\})/g)).at(-1);
  const table: unknown = last?.[1] && parse(last[1]);
  return isPlainObject(table) ? table : undefined;
}
