import { oneLine, plural } from '../../lib/text.js';
import { PHASES } from '../../reporting/event-text.js';
import { costText, duration } from '../../reporting/format.js';
import type { RunStatus } from '../../reporting/status.js';
import { statusWord, type TaskStatus } from '../../reporting/task-status.js';
import { colors, isTerminal, safe } from './output.js';
import { adviceLines, outcomeLines } from './summary.js';
import { tableLines } from './table.js';

const MOST_ROWS = 40;

function headingLines({ run, name, uiUrl }: RunStatus): string[] {
  return [`${colors.bold(safe(oneLine(name, 200)))}, run ${run}`, ...(uiUrl ? [`Web UI: ${safe(uiUrl)}`] : [])];
}

export function statusLines(status: RunStatus): string[] {
  const { tasks, lanes } = status;
  const shown = isTerminal && tasks.length > MOST_ROWS ? chooseTasksToShow(tasks) : tasks;
  const phases = new Map(
    lanes.map(({ task, step, startedAt }) => [task, ` (${PHASES[step]} for ${duration(Date.now() - startedAt)})`]),
  );
  const rows = shown.map((task) => [
    oneLine(task.id, 24),
    statusWord(task),
    task.attempts ? String(task.attempts) : '',
    task.attempts ? costText(task) : '',
    task.title + (phases.get(task.key) ?? ''),
  ]);
  const hidden = tasks.length - shown.length;
  return [
    ...headingLines(status),
    '',
    ...tableLines(['Task', 'Status', 'Attempts', 'Cost', 'Title'], rows),
    ...(hidden ? [colors.dim(`and ${plural(hidden, 'more task')}; pipe this command to see them all`)] : []),
    '',
    ...outcomeLines(status),
    ...adviceLines(status),
  ];
}

/** Those that are under way or in trouble, then those that come next, in the plan's order. */
function chooseTasksToShow(tasks: TaskStatus[]): TaskStatus[] {
  const rank = (task: TaskStatus): number => ['pending', 'blocked', 'done', 'optional'].indexOf(statusWord(task));
  const chosen = new Set(tasks.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_ROWS));
  return tasks.filter((task) => chosen.has(task));
}
