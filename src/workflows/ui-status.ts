// What Temporal's Web UI shows of a run, beside the summaries of its activities.
import { ApplicationFailure, setCurrentDetails, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import { SEARCH_ATTRIBUTES, type Schedule, type RunInput, type RunOutcome } from '../contract.js';
import type { RunningTasks } from './running-tasks.js';
import type { Decision } from './decide.js';

export class UiStatus {
  private schedule?: Schedule;
  private headline = '';

  constructor(
    private readonly input: RunInput,
    private readonly tasks: RunningTasks,
  ) {}

  setProgress(schedule: Schedule, { wakeAt }: Decision): void {
    const state = schedule.paused ? 'paused' : wakeAt && !this.tasks.byKey.size ? 'waiting' : 'running';
    const until = wakeAt ? ` The agent may work again at ${new Date(wakeAt).toISOString()}.` : '';
    this.schedule = schedule;
    this.headline = `**${schedule.done} of ${schedule.total} tasks done**, ${state}.${until}`;
    this.setState(state);
    this.draw();
  }

  setTaskPhase(key: string, doing: string): void {
    const running = this.tasks.byKey.get(key);
    if (running) running.doing = doing;
    this.draw();
  }

  /** Only a complete run has a result, so that only it shows green. */
  toWorkflowResult({ kind, done, total }: RunOutcome): string {
    this.headline = `**${done} of ${total} tasks done**, ${kind}.`;
    this.setState(kind);
    this.draw();
    const result = `${done} of ${total} tasks done`;
    if (kind === 'complete') return result;
    throw ApplicationFailure.nonRetryable(
      `The run is ${kind}, with ${result}. \`ralph-temporal status\` says why.`,
      kind,
    );
  }

  private draw(): void {
    const underWay = [...this.tasks.byKey.values()].map(({ task, doing }) => ({ ...task, status: doing }));
    const others = this.schedule?.table.filter(({ key }) => !this.tasks.byKey.has(key)) ?? [];
    // The page sets cells with no space between them.
    const rows = [...underWay, ...others].map(
      ({ id, title, status }) => `| ${id}\u2003 | ${title}\u2003 | ${status} |`,
    );
    setCurrentDetails([this.headline, '', '| Task | Title | Now |', '| --- | --- | --- |', ...rows].join('\n'));
  }

  private setState(state: string): void {
    const key = { name: SEARCH_ATTRIBUTES.state, type: 'KEYWORD' } as const;
    if (this.input.searchable && workflowInfo().typedSearchAttributes.get(key) !== state)
      upsertSearchAttributes([{ key, value: state }]);
  }
}
