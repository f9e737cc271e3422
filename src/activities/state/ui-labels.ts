// The text that a run hands to Temporal's Web UI.
import type { Schedule, TaskLabel } from '../../contract.js';
import type { Plan } from '../../plan/types.js';
import { asMarkdown, oneLine } from '../../lib/text.js';
import type { RunContext } from '../context.js';

/** Rows of each kind in the Web UI's table. Every schedule adds them to history, so they are few. */
const TABLE_ROWS = 8;
const RESTS = { none: 'to do', failed: 'failed', waiting: 'waits for a person', skipped: 'skipped' };

export function buildTaskTable(run: RunContext, plan: Plan): Schedule['table'] {
  const { state } = run;
  const open = plan.tasks
    .filter(({ done }) => !done)
    .map(({ key }) => ({ key, status: RESTS[state.records.get(key)?.rest ?? 'none'] }));
  const landed = state.landings.slice(-TABLE_ROWS).map(({ task, commit }) => {
    const status = `landed as ${commit.slice(0, 7)}${state.record(task).landed?.unchecked ? ', unchecked' : ''}`;
    return { key: task, status };
  });
  const first = (isToDo: boolean): typeof open =>
    open.filter(({ status }) => (status === 'to do') === isToDo).slice(0, TABLE_ROWS);
  return [...first(false), ...first(true), ...landed].map(({ key, status }) => ({
    ...buildTaskLabel(run, key),
    status,
  }));
}

export function buildTaskLabel(run: RunContext, key: string): TaskLabel {
  const { id = key, title = '' } = run.stored.journal.state.tasks.get(key) ?? {};
  return { key, id: asMarkdown(oneLine(id, 24)), title: asMarkdown(oneLine(title, 48)) };
}
