// What Temporal's Web UI shows of a run, beside the summaries of its activities.
import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  setCurrentDetails,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import {
  SEARCH_ATTRIBUTES,
  type RunInput,
  type RunOutcome,
  type RunSummary,
  type Schedule,
  type TaskTable,
} from '../contract.js';
import type { Decision } from './decide.js';
import type { RunningTasks } from './running-tasks.js';

type UiState = 'running' | 'paused' | 'waiting' | 'continued' | RunOutcome['kind'];

export class UiStatus {
  counts = { done: 0, total: 0 };
  private table: TaskTable = { rows: [], omitted: 0 };
  private headline = '';

  constructor(
    private readonly input: RunInput,
    private readonly tasks: RunningTasks,
  ) {}

  setProgress({ done, total, table, paused }: Schedule, { start, wakeAt }: Decision): void {
    const state = paused ? 'paused' : wakeAt && !start.length && !this.tasks.byKey.size ? 'waiting' : 'running';
    const until = wakeAt ? ` The agent may work again at ${new Date(wakeAt).toISOString()}.` : '';
    this.counts = { done, total };
    this.table = table;
    this.headline = `**${done} of ${total} tasks done**, ${state}.${until}`;
    this.setState(state);
    this.draw();
  }

  setTaskPhase(key: string, doing: string): void {
    const running = this.tasks.byKey.get(key);
    if (running) running.doing = doing;
    this.draw();
  }

  setState(state: UiState): void {
    const key = { name: SEARCH_ATTRIBUTES.state, type: 'KEYWORD' } as const;
    if (this.input.searchable && workflowInfo().typedSearchAttributes.get(key) !== state)
      upsertSearchAttributes([{ key, value: state }]);
  }

  /** Only a complete run has a result, so that only it shows green. A stopped one is Cancelled, and any other Failed. */
  close(summary: RunSummary): RunSummary {
    const { kind, done, total, message, tasks } = summary;
    this.setState(kind);
    // Unlike the current details, the memo can be read with no worker.
    upsertMemo({ tasks });
    setCurrentDetails(`**${done} of ${total} tasks done**, ${kind}. The Memo tab lists them.`);
    if (kind === 'complete') return summary;
    if (kind === 'stopped' && CancellationScope.current().consideredCancelled) throw new CancelledFailure(message);
    throw Object.assign(ApplicationFailure.nonRetryable(message, kind, summary), { stack: '' });
  }

  private draw(): void {
    const rows = new Map(this.table.rows.map((row) => [row.key, row]));
    for (const [key, { task, doing }] of this.tasks.byKey) rows.set(key, { ...task, status: doing });
    const omitted = this.table.omitted - (rows.size - this.table.rows.length);
    // The page sets cells with no space between them.
    const lines = [...rows.values()].map(({ id, title, status }) => `| ${id}\u2003 | ${title}\u2003 | ${status} |`);
    const rest = omitted > 0 ? ['', `${omitted} more are not shown. \`ralph-temporal status\` lists every task.`] : [];
    setCurrentDetails(
      [this.headline, '', '| Task | Title | Now |', '| --- | --- | --- |', ...lines, ...rest].join('\n'),
    );
  }
}
