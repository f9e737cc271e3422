// The text that a run hands to Temporal's Web UI.
import type { Outlook, TaskLabel } from '../contract.js';
import type { Plan } from '../plan/types.js';
import { oneLine } from '../support/text.js';
import type { OpenRun } from './open-run.js';

/** Rows of each kind in the Web UI's table. Every look adds them to history, so they are few. */
const TABLE_ROWS = 8;
const RESTS = { none: 'to do', failed: 'failed', waiting: 'waits for a person', skipped: 'skipped' };

export function tableOf(run: OpenRun, plan: Plan): Outlook['table'] {
  const { ledger } = run;
  const open = plan.tasks
    .filter(({ done }) => !done)
    .map(({ key }) => ({ key, status: RESTS[ledger.records.get(key)?.rest ?? 'none'] }));
  const landed = ledger.landings.slice(-TABLE_ROWS).map(({ task, commit }) => {
    const status = `landed as ${commit.slice(0, 7)}${ledger.record(task).landed?.unchecked ? ', unchecked' : ''}`;
    return { key: task, status };
  });
  const first = (isToDo: boolean): typeof open =>
    open.filter(({ status }) => (status === 'to do') === isToDo).slice(0, TABLE_ROWS);
  return [...first(false), ...first(true), ...landed].map(({ key, status }) => ({ ...labelOf(run, key), status }));
}

export function labelOf(run: OpenRun, key: string): TaskLabel {
  const { id = key, title = '' } = run.stored.journal.ledger.tasks.get(key) ?? {};
  return { key, id: asMarkdown(oneLine(id, 24)), title: asMarkdown(oneLine(title, 48)) };
}

/** The Web UI renders summaries as Markdown. Look-alikes stay readable where it shows them raw, as escapes would not. */
export const asMarkdown = (text: string): string =>
  text.replace(/[\\`*[\]<>|~&]|(?<!\w)_|_\b|:(?=\/\/)/g, (mark) => String.fromCharCode(mark.charCodeAt(0) + 0xfee0));
