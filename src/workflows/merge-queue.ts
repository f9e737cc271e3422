import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import { Mutex } from 'async-mutex';
import type { InFlight, ReadyTask, Schedule } from '../contract.js';
import type { RunningTasks } from './running-tasks.js';
import { nextMove, findSoundStack, type QueueEntry, type Move, type Queue } from './merge-queue-rules.js';
import type { ActivityProxies } from './activity-proxies.js';
import { ScheduleCache } from './schedule-cache.js';
import type { UiStatus } from './ui-status.js';

const DEPTH_PER_LANE = 2;

/** Stacks candidates, checks them side by side and lands them in order. `merge-queue-rules.ts` decides; this acts. */
export class MergeQueue {
  private readonly queue: Queue = { tip: '', entries: [], landed: new Set(), depth: 1 };
  /** Syncing and landing can both move the tip, so they take turns. */
  private readonly tipLock = new Mutex();
  private readonly schedules: ScheduleCache;
  private parallel = 1;
  private commandCount = 0;

  constructor(
    private readonly activities: ActivityProxies,
    private readonly tasks: RunningTasks,
    private readonly ui: UiStatus,
  ) {
    this.schedules = new ScheduleCache(tasks);
  }

  top(): string {
    return findSoundStack(this.queue).at(-1)?.commit ?? this.queue.tip;
  }

  stacked(): string[] {
    return findSoundStack(this.queue).map(({ task }) => task);
  }

  syncAndPick(): Promise<Schedule> {
    return this.tipLock.runExclusive(async () => {
      const inFlight = this.listInFlight();
      const schedule = this.schedules.take(inFlight) ?? (await this.activities.syncAndPick(inFlight));
      this.parallel = schedule.limits.parallel;
      this.commandCount = schedule.commandCount;
      Object.assign(this.queue, { tip: schedule.tip, depth: this.parallel * DEPTH_PER_LANE });
      return schedule;
    });
  }

  /** Waits for a landing that is under way, and lets no other begin. */
  async close(): Promise<void> {
    await this.tipLock.acquire();
  }

  /** Returns when the task has landed, or has left the queue. */
  async enqueueAndLand(task: ReadyTask): Promise<void> {
    const entry: QueueEntry = { task: task.key, needs: task.needs };
    this.queue.entries.push(entry);
    // A task that can be committed at once keeps its lane until then, so that a task which needs it can be next.
    if (nextMove(this.queue, entry).kind === 'wait') this.freeLane(task);
    try {
      for (let stays = true; stays;) {
        await condition(() => nextMove(this.queue, entry).kind !== 'wait');
        stays = await this.makeMove(nextMove(this.queue, entry), task, entry);
      }
    } finally {
      this.remove(entry);
    }
  }

  /** Gives whether the entry stays in the queue. */
  private async makeMove(move: Move, task: ReadyTask, entry: QueueEntry): Promise<boolean> {
    switch (move.kind) {
      case 'stack':
        return this.stack(task, entry, move.onto);
      case 'check':
      case 'check-alone':
        await this.check(task, entry, move);
        return true;
      case 'land':
        return this.land(task, entry, move.commit);
      case 'reject':
        await this.reject(task, entry);
        return false;
      default:
        return move.kind === 'wait';
    }
  }

  private async stack(task: ReadyTask, entry: QueueEntry, onto: string): Promise<boolean> {
    // Only with several lanes can a task start on the new candidate.
    const then = this.parallel > 1 ? { ...this.listInFlight(), stacked: [...this.stacked(), task.key] } : undefined;
    const stacking = await this.schedules.fill(then, this.activities.commit(task, onto, then));
    if (stacking.outcome === 'withdrawn') return false;
    Object.assign(entry, {
      parent: onto,
      commit: 'commit' in stacking ? stacking.commit : undefined,
      verdict: undefined,
      cause: stacking.cause,
    });
    this.freeLane(task);
    return true;
  }

  /** A check is called off as soon as its result would no longer count. */
  private async check(task: ReadyTask, entry: QueueEntry, move: Move & { commit: string }): Promise<void> {
    const scope = new CancellationScope();
    let isOver = false;
    const checking = scope.run(() => this.activities.check(task, move.commit, move.kind === 'check-alone'));
    checking.finally(() => (isOver = true)).catch(() => undefined);
    await condition(() => isOver || nextMove(this.queue, entry).kind !== move.kind);
    if (!isOver) scope.cancel();
    try {
      const { outcome: verdict, cause } = await checking;
      if (verdict === 'stale') entry.parent = undefined;
      else Object.assign(entry, { verdict, cause });
      this.ui.setTaskPhase(task.key, `Queued, checks ${verdict === 'passed' ? 'passed' : 'not passed'}`);
      if (move.kind === 'check-alone') this.wakeScheduler();
    } catch (error) {
      if (!isCancellation(error)) throw error;
    }
  }

  private async land(task: ReadyTask, entry: QueueEntry, commit: string): Promise<boolean> {
    const commandCount = this.commandCount;
    const outcome = await this.tipLock.runExclusive(async () => {
      const then = this.listInFlight(task.key);
      const landing = await this.schedules.fill(then, this.activities.land(task, commit, then));
      this.queue.tip = landing.tip;
      if (landing.outcome === 'stale') entry.parent = undefined;
      if (landing.outcome === 'landed') {
        this.queue.landed.add(entry.task);
        // At once, before those behind it see a head that no longer sits on the tip.
        this.remove(entry);
        for (const other of this.queue.entries.filter(({ task }) => landing.alsoLanded?.includes(task))) {
          this.queue.landed.add(other.task);
          this.remove(other);
        }
      }
      return landing.outcome;
    });
    if (outcome === 'unapproved') {
      this.ui.setTaskPhase(task.key, 'Waits for approve or retry');
      await condition(() => this.commandCount !== commandCount || entry.parent !== this.queue.tip);
    }
    return outcome === 'unapproved' || outcome === 'stale';
  }

  private async reject(task: ReadyTask, { cause }: QueueEntry): Promise<void> {
    await this.tipLock.runExclusive(() => {
      // The candidates behind it were stacked on it.
      const then = { ...this.listInFlight(task.key), stacked: [] };
      return this.schedules.fill(then, this.activities.rejectCandidate(task, cause, then));
    });
  }

  private listInFlight(without?: string): InFlight {
    const isOther = (key: string): boolean => key !== without;
    return { working: [...this.tasks.byKey.keys()].filter(isOther), stacked: this.stacked().filter(isOther) };
  }

  private freeLane({ key }: ReadyTask): void {
    this.tasks.markQueued(key);
    this.wakeScheduler();
  }

  /** The stack has grown, so more lanes may find something to start on it. */
  private wakeScheduler(): void {
    if (this.parallel > 1) this.tasks.wake();
  }

  private remove(entry: QueueEntry): void {
    this.queue.entries = this.queue.entries.filter((other) => other !== entry);
  }
}
