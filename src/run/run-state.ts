import type { Settings } from '../lib/config/schema.js';
import type { CheckResult, Ending, UserCommand, RunEvent, TaskOutline } from './events.js';
import {
  addUsage,
  applyTaskEvent,
  applyTaskCommand,
  isStale,
  blankRecord,
  reopen,
  type Spending,
  type TaskRecord,
} from './task-state.js';

/** What the loop's rules are worked out from. */
export interface RunView {
  state: RunState;
  settings: Settings;
}

type Event<Type> = Extract<RunEvent, { type: Type }>;

/** What a run's events add up to. The loop and every view read this and nothing else. */
export class RunState {
  readonly records = new Map<string, TaskRecord>();
  /** The plan at the tip, by key, in file order. */
  tasks = new Map<string, TaskOutline>();
  declaresOrder = false;

  started?: Event<'run-started'>;
  ending?: Ending;
  halt?: Event<'halted'>;
  paused = false;
  stopRequested = false;
  commandCount = 0;
  runSettings?: Event<'settings-changed'>['rules'];
  readonly steering: Event<'steered'>[] = [];
  /** By tool. `streak` counts its holds since it last worked. */
  readonly cooldowns = new Map<string, Event<'held'> & { streak: number }>();

  iterations = 0;
  readonly spent: Spending = {};
  /** Tasks that failed for good since the last landing. */
  failedInARow: { task: string; signature?: string }[] = [];

  tip?: string;
  published?: string;
  lagging?: string;
  /** Tasks that landed after what was last published. */
  unpublished: string[] = [];
  /** Every commit that an agent may be started on. Candidates name their task and parent. */
  readonly commits = new Map<string, { task: string; parent: string; work?: string } | undefined>();
  /** In order. */
  readonly landings: { task: string; commit: string; work?: string; results: CheckResult[] }[] = [];

  /** Others' latest commit. It takes the place of the base in telling whether a check was red already. */
  rebasedOn?: string;
  readonly redAtBase = new Map<string, boolean>();
  readonly turnedGreen = new Set<string>();

  record(key: string): TaskRecord {
    const record = this.records.get(key) ?? blankRecord(key);
    this.records.set(key, record);
    return record;
  }

  /** Optional tasks that were not asked for do not count. */
  counts(): { done: number; total: number } {
    const tasks = [...this.tasks.values()].filter(({ done, leftOut }) => done || !leftOut);
    return { done: tasks.filter(({ done }) => done).length, total: tasks.length };
  }

  apply(event: RunEvent): void {
    if ('job' in event) this.applyTaskEvent(event);
    else this.applyRunEvent(event);
  }

  private applyTaskEvent(event: Extract<RunEvent, { job: string }>): void {
    const record = this.record(event.task);
    // Money is spent even by a process whose work no longer counts.
    if (event.type === 'agent-ended') for (const spent of [this.spent, record.spent]) addUsage(spent, event.usage);
    if (isStale(record, event)) return;

    if (event.type === 'agent-ended' && !event.interrupted && record.running) {
      if (record.running.step === 'implement') this.iterations++;
      const hold = this.cooldowns.get(record.running.tool);
      if (hold) hold.streak = 0;
    }
    if (event.type === 'attempt-failed' && event.final)
      this.failedInARow.push({ task: event.task, signature: event.failure.signature });
    if (event.type === 'stacked')
      this.commits.set(event.commit, { task: event.task, parent: event.parent, work: record.work?.commit });
    if (event.type === 'landed' && !record.landed) this.land(record, event.commit);
    applyTaskEvent(record, event);
  }

  private land(record: TaskRecord, commit: string): void {
    const results = record.candidate?.results ?? [];
    for (const { command, outcome } of results) if (outcome === 'passed') this.turnedGreen.add(command);
    const task = this.tasks.get(record.key);
    if (task) this.tasks.set(record.key, { ...task, done: true });
    this.landings.push({ task: record.key, commit, work: record.work?.commit, results });
    this.tip = commit;
    this.unpublished.push(record.key);
    this.failedInARow = [];
  }

  private applyRunEvent(event: Exclude<RunEvent, { job: string }>): void {
    switch (event.type) {
      case 'run-started':
        return this.start(event);
      case 'run-ended':
        this.ending = event.ending;
        return;
      case 'plan-read':
        return this.readPlan(event);
      case 'tip-moved':
        this.tip = event.commit;
        if (event.cause === 'others') this.rebase(event.commit);
        if (!this.commits.has(event.commit)) this.commits.set(event.commit, undefined);
        for (const key of event.requeued) Object.assign(this.record(key), { landed: undefined, candidate: undefined });
        return;
      case 'published':
        this.published = event.commit;
        this.lagging = undefined;
        this.unpublished = [];
        return;
      case 'lagging':
        this.lagging = event.message;
        return;
      case 'baseline':
        this.redAtBase.set(event.command, event.red);
        return;
      case 'held':
        return this.hold(event);
      case 'halted':
        this.halt ??= event;
        return;
      case 'notice':
        return;
      default:
        return this.applyCommand(event);
    }
  }

  /** A check that was red may have been mended there. */
  private rebase(commit: string): void {
    this.rebasedOn = commit;
    for (const [command, red] of this.redAtBase) if (red) this.redAtBase.delete(command);
  }

  private start(event: Event<'run-started'>): void {
    for (const key of this.halt?.reopen ?? []) if (this.record(key).rest === 'failed') reopen(this.record(key));
    // The checks in force may be others now.
    for (const { candidate } of this.records.values()) if (candidate) candidate.passed = false;
    if (this.halt) this.cooldowns.clear();
    this.started = event;
    this.runSettings = event.rules;
    this.ending = this.halt = undefined;
    this.paused = this.stopRequested = false;
    this.failedInARow = [];
  }

  private readPlan({ tasks, declaresOrder }: Event<'plan-read'>): void {
    for (const task of tasks) {
      const record = this.records.get(task.key);
      if (!record || task.done) continue;
      const isReworded = this.tasks.get(task.key)?.wording !== task.wording;
      if (record.landed) record.work = record.lastFailure = undefined;
      if (record.landed || isReworded) record.approach = undefined;
      if (record.landed || (isReworded && record.rest && record.rest !== 'skipped')) reopen(record);
      record.landed = undefined;
    }
    this.tasks = new Map(tasks.map((task) => [task.key, task]));
    this.declaresOrder = declaresOrder;
  }

  private hold(event: Event<'held'>): void {
    const last = this.cooldowns.get(event.tool);
    // Agents that run side by side meet the same limit, which is one hold and not several.
    const isSame = last && last.until > event.at;
    const streak = (last?.streak ?? 0) + (isSame ? 0 : 1);
    this.cooldowns.set(event.tool, { ...(isSame && last.until > event.until ? last : event), streak });
  }

  private applyCommand(event: UserCommand & { at: number }): void {
    this.commandCount++;
    if (event.type === 'paused' || event.type === 'resumed') this.paused = event.type === 'paused';
    if (event.type === 'stop-requested') this.stopRequested = true;
    if (event.type === 'settings-changed') this.runSettings = event.rules;
    if (event.type === 'steered') this.steering.push(event);
    if (event.type === 'steered' || event.type === 'retried' || event.type === 'skipped' || event.type === 'approved') {
      for (const record of event.task ? [this.record(event.task)] : this.records.values())
        applyTaskCommand(record, event.type);
    }
  }
}
