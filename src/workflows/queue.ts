import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import { Mutex } from 'async-mutex';
import type { Outlook, ReadyTask } from '../contract.js';
import type { Crew } from './crew.js';
import { nextMove, soundStackOf, type Entry, type Move, type Queue } from './queue-rules.js';
import type { Steps } from './steps.js';
import type { Story } from './story.js';

const DEPTH_PER_LANE = 2;

/** Stacks candidates, checks them side by side and lands them in order. `queue-rules.ts` decides; this acts. */
export class MergeQueue {
  private readonly queue: Queue = { tip: '', entries: [], landed: new Set(), depth: 1 };
  /** A look and a landing can both move the tip, so they take turns. */
  private readonly tipTurn = new Mutex();
  private parallel = 1;
  private guidance = 0;

  constructor(
    private readonly steps: Steps,
    private readonly crew: Crew,
    private readonly story: Story,
  ) {}

  top(): string {
    return soundStackOf(this.queue).at(-1)?.commit ?? this.queue.tip;
  }

  stacked(): string[] {
    return soundStackOf(this.queue).map(({ task }) => task);
  }

  look(): Promise<Outlook> {
    return this.tipTurn.runExclusive(async () => {
      const outlook = await this.steps.look({ working: [...this.crew.members.keys()], stacked: this.stacked() });
      this.parallel = outlook.limits.parallel;
      this.guidance = outlook.guidance;
      Object.assign(this.queue, { tip: outlook.tip, depth: this.parallel * DEPTH_PER_LANE });
      return outlook;
    });
  }

  /** Returns when the task has landed, or has left the queue. */
  async carry(task: ReadyTask): Promise<void> {
    const entry: Entry = { task: task.key, needs: task.needs };
    this.queue.entries.push(entry);
    // A lane is worth holding for the moment that stacking takes, since a dependant may be its best next task.
    if (nextMove(this.queue, entry).kind === 'wait' && this.queue.entries.length <= this.queue.depth)
      this.freeLane(task);
    try {
      for (let stays = true; stays;) {
        await condition(() => nextMove(this.queue, entry).kind !== 'wait');
        stays = await this.make(nextMove(this.queue, entry), task, entry);
      }
    } finally {
      this.remove(entry);
    }
  }

  /** Gives whether the entry stays in the queue. */
  private async make(move: Move, task: ReadyTask, entry: Entry): Promise<boolean> {
    switch (move.kind) {
      case 'stack':
        return this.stack(task, entry, move.onto);
      case 'check':
      case 'check-alone':
        await this.check(task, entry, move);
        return true;
      case 'land':
        return this.land(task, entry, move.commit);
      case 'blame':
        await this.steps.blame(task);
        return false;
      default:
        return move.kind === 'wait';
    }
  }

  private async stack(task: ReadyTask, entry: Entry, onto: string): Promise<boolean> {
    const stacking = await this.steps.stack(task, onto);
    if (stacking.outcome === 'withdrawn') return false;
    Object.assign(entry, {
      parent: onto,
      commit: 'commit' in stacking ? stacking.commit : undefined,
      verdict: undefined,
    });
    this.freeLane(task);
    return true;
  }

  /** A check is called off as soon as its result would no longer count. */
  private async check(task: ReadyTask, entry: Entry, move: Move & { commit: string }): Promise<void> {
    const scope = new CancellationScope();
    let isOver = false;
    const checking = scope.run(() => this.steps.check(task, move.commit, move.kind === 'check-alone'));
    checking.finally(() => (isOver = true)).catch(() => undefined);
    await condition(() => isOver || nextMove(this.queue, entry).kind !== move.kind);
    if (!isOver) scope.cancel();
    try {
      const verdict = await checking;
      if (verdict === 'stale') entry.parent = undefined;
      else entry.verdict = verdict;
      this.story.tellStep(task.key, `Queued, checks ${verdict === 'passed' ? 'passed' : 'not passed'}`);
      if (move.kind === 'check-alone') this.invite();
    } catch (error) {
      if (!isCancellation(error)) throw error;
    }
  }

  private async land(task: ReadyTask, entry: Entry, commit: string): Promise<boolean> {
    const guidance = this.guidance;
    const outcome = await this.tipTurn.runExclusive(async () => {
      const landing = await this.steps.land(task, commit);
      this.queue.tip = landing.tip;
      if (landing.outcome === 'stale') entry.parent = undefined;
      if (landing.outcome === 'landed') {
        this.queue.landed.add(entry.task);
        // At once, before those behind it see a head that no longer sits on the tip.
        this.remove(entry);
      }
      return landing.outcome;
    });
    if (outcome === 'unapproved') {
      this.story.tellStep(task.key, 'Waits for approve or retry');
      await condition(() => this.guidance !== guidance || entry.parent !== this.queue.tip);
    }
    return outcome === 'unapproved' || outcome === 'stale';
  }

  private freeLane({ key }: ReadyTask): void {
    this.crew.markQueued(key);
    this.invite();
  }

  /** The stack has grown, so more lanes may find something to start on it. */
  private invite(): void {
    if (this.parallel > 1) this.crew.wake();
  }

  private remove(entry: Entry): void {
    this.queue.entries = this.queue.entries.filter((other) => other !== entry);
  }
}
