// The text that a run hands to Temporal's Web UI.
import type { RunSummary, TaskLabel, TaskTable } from '../../contract.js';
import type { Settings } from '../../lib/config/schema.js';
import { asMarkdown, oneLine, shortCommit } from '../../lib/text.js';
import { getTaskName } from '../../reporting/task-names.js';
import { listTaskStatuses, type TaskStatus } from '../../reporting/task-status.js';
import type { Ending } from '../../run/event-parts.js';
import type { RunState } from '../../run/run-state.js';

/** Every schedule adds the live table to history, so it is the shorter. */
const MOST_ROWS = { live: 30, final: 300 };
const MOST_NAMED = 10;
const LONGEST_COMMAND = 40;
const LONGEST_CAUSE = 400;

const isStuck = ({ status }: TaskStatus): boolean => ['failed', 'waiting', 'skipped'].includes(status);

export function buildTaskTable(state: RunState, settings: Settings): TaskTable {
  const tasks = listTaskStatuses(state, settings, true);
  const rows = chooseRows(tasks, MOST_ROWS.live).map((task) => ({
    ...buildTaskLabel(state, task.key),
    status: describeStatus(task),
  }));
  return { rows, omitted: tasks.length - rows.length };
}

export function buildRunSummary(state: RunState, settings: Settings, ending: Ending): RunSummary {
  const all = listTaskStatuses(state, settings, false);
  const describe = (task: TaskStatus): string => {
    const { id, title } = buildTaskLabel(state, task.key);
    const cause = task.status === 'failed' && task.failure ? `. ${shortenCause(task.failure.message)}` : '';
    return `${id} (${title}): ${describeStatus(task)}${cause}`;
  };
  const list = (shown: TaskStatus[], count: number): string[] => [
    ...shown.map(describe),
    ...(count > shown.length ? [`${count - shown.length} more, which \`ralph-temporal status\` lists.`] : []),
  ];
  const stuck = all.filter(isStuck);
  const needed = stuck.length ? ['These need a person:', ...list(stuck.slice(0, MOST_NAMED), stuck.length)] : [];
  const { kind, done, total } = ending;
  const { tokens, costUsd } = state.spent;
  const message = [shortenCause(ending.message), ...needed].join('\n');
  return { kind, done, total, message, tokens, costUsd, tasks: list(chooseRows(all, MOST_ROWS.final), all.length) };
}

export function buildTaskLabel(state: RunState, key: string): TaskLabel {
  const { id, title } = getTaskName(state, key);
  return { key, id: asMarkdown(oneLine(id, 24)), title: asMarkdown(oneLine(title, 48)) };
}

/** Enough of a command to know it by. The rest of a user's script, and any value after `=`, may hold a secret. */
export function shortenCommand(command: string): string {
  const bare = command.replace(/=(?:"[^"]*"|'[^']*'|[^\s;&|<>])+/g, '=…');
  const [first = ''] = bare.split(/[;&|<>`\n]|\$\(/);
  return oneLine(first === bare ? bare : `${first.trim()}…`, LONGEST_COMMAND);
}

/** A message as history may hold it. It quotes commands in backticks, and `commands` may hold backticks themselves. */
export function shortenCause(message: string, commands: string[] = []): string {
  const known = commands.reduce(
    (text, command) => text.replaceAll(`\`${command}\``, () => `\`${shortenCommand(command)}\``),
    message,
  );
  const quoted = known.replace(/`([^`]*)`/g, (_, command: string) => `“${shortenCommand(command)}”`);
  return asMarkdown(oneLine(quoted, LONGEST_CAUSE));
}

/** In the plan's order. Where not all fit, those that need a person are kept first, and then the open ones. */
function chooseRows(tasks: TaskStatus[], most: number): TaskStatus[] {
  const open = tasks.filter(({ status }) => status !== 'done');
  const kept = new Set([...new Set([...tasks.filter(isStuck), ...open, ...tasks.toReversed()])].slice(0, most));
  return tasks.filter((task) => kept.has(task));
}

const describeStatus = ({ commit, unchecked, status }: TaskStatus): string =>
  commit ? `landed as ${shortCommit(commit)}${unchecked ? ', unchecked' : ''}` : status;
