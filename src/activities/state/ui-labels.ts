// The text that a run hands to Temporal's Web UI.
import type { Schedule, TaskLabel } from '../../contract.js';
import type { Settings } from '../../lib/config/schema.js';
import { asMarkdown, oneLine } from '../../lib/text.js';
import { getTaskName } from '../../reporting/task-names.js';
import { listTaskStatuses, type TaskStatus, type TaskStatusName } from '../../reporting/task-status.js';
import type { RunState } from '../../run/run-state.js';

/** Rows of each kind in the Web UI's table. Every schedule adds them to history, so they are few. */
const TABLE_ROWS = 8;

export function buildTaskTable(state: RunState, settings: Settings): Schedule['table'] {
  const tasks = new Map(listTaskStatuses(state, settings, true).map((task) => [task.key, task]));
  const first = (...statuses: TaskStatusName[]): TaskStatus[] =>
    [...tasks.values()].filter(({ status }) => statuses.includes(status)).slice(0, TABLE_ROWS);
  const landed = state.landings.slice(-TABLE_ROWS).flatMap(({ task }) => tasks.get(task) ?? []);
  return [...first('failed', 'waiting', 'skipped'), ...first('pending', 'queued', 'blocked'), ...landed].map(
    (task) => ({
      ...buildTaskLabel(state, task.key),
      status: task.commit ? `landed as ${task.commit.slice(0, 7)}${task.unchecked ? ', unchecked' : ''}` : task.status,
    }),
  );
}

export function buildTaskLabel(state: RunState, key: string): TaskLabel {
  const { id, title } = getTaskName(state, key);
  return { key, id: asMarkdown(oneLine(id, 24)), title: asMarkdown(oneLine(title, 48)) };
}
