import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import type { ReadyTask } from '../contract.js';

export interface Member {
  task: ReadyTask;
  doing: string;
  /** Its candidate is in the queue, so its lane is free for the next agent. */
  isQueued: boolean;
}

/** The tasks that are under way, and the main loop's alarm clock. */
export class Crew {
  readonly members = new Map<string, Member>();
  isWoken = false;
  private readonly scope = new CancellationScope();
  private fault?: unknown;

  launch(task: ReadyTask, attempt: () => Promise<void>): void {
    this.members.set(task.key, { task, doing: 'Starting', isQueued: false });
    void this.scope
      .run(attempt)
      .catch((error: unknown) => {
        if (!isCancellation(error)) this.fault ??= error;
      })
      .finally(() => {
        this.members.delete(task.key);
        this.wake();
      });
  }

  markQueued(key: string): void {
    const member = this.members.get(key);
    if (member) member.isQueued = true;
  }

  load(): { working: number; queued: number } {
    const queued = [...this.members.values()].filter(({ isQueued }) => isQueued).length;
    return { working: this.members.size - queued, queued };
  }

  /** Gives whether nothing is under way. */
  beginLooking(): boolean {
    this.isWoken = false;
    return !this.members.size;
  }

  wake(): void {
    this.isWoken = true;
  }

  cancel(): void {
    this.scope.cancel();
  }

  /** Ends what is still under way, and waits for that. */
  async dismiss(): Promise<void> {
    this.cancel();
    await CancellationScope.nonCancellable(() => condition(() => !this.members.size));
  }

  /** Waits until there is a reason to look again. Throws what any task threw. */
  async rest(until?: number): Promise<void> {
    if (until === undefined || this.isWoken) await condition(() => this.isWoken);
    else
      await condition(() => this.isWoken, Math.max(1, until - Date.now()), {
        summary: 'Wait until the agent may work again',
      });
    if (this.fault) throw this.fault;
  }
}
