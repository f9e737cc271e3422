import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import type { ReadyTask } from '../contract.js';

export interface RunningTask {
  task: ReadyTask;
  doing: string;
  /** Its candidate is in the queue, so its lane is free for the next agent. */
  isQueued: boolean;
}

/** The tasks that are under way, and the flag that wakes the main loop. */
export class RunningTasks {
  readonly byKey = new Map<string, RunningTask>();
  /** An agent is being asked about the order. It works beside the tasks, and the run does not wait for its answer. */
  isAsking = false;
  isWoken = false;
  wakeCount = 0;
  private readonly scope = new CancellationScope();
  private fault?: unknown;

  launch(task: ReadyTask, attempt: () => Promise<void>): void {
    this.byKey.set(task.key, { task, doing: 'Starting', isQueued: false });
    void this.runInBackground(attempt).then(() => {
      this.byKey.delete(task.key);
      this.wake();
    });
  }

  askBeside(question: () => Promise<void>): void {
    this.isAsking = true;
    void this.runInBackground(question).then(() => {
      this.isAsking = false;
      this.wake();
    });
  }

  /** The action is cancelled with the tasks, and a fault in it ends the run as one in a task does. */
  runInBackground(action: () => Promise<void>): Promise<void> {
    return this.scope.run(action).catch((error: unknown) => {
      if (isCancellation(error)) return;
      this.fault ??= error;
      this.wake();
    });
  }

  markQueued(key: string): void {
    const running = this.byKey.get(key);
    if (running) running.isQueued = true;
  }

  count(): { working: number; queued: number } {
    const queued = [...this.byKey.values()].filter(({ isQueued }) => isQueued).length;
    return { working: this.byKey.size - queued, queued };
  }

  /** Gives whether nothing is under way. */
  resetWake(): boolean {
    this.isWoken = false;
    return !this.byKey.size;
  }

  wake(): void {
    this.isWoken = true;
    this.wakeCount++;
  }

  cancel(): void {
    this.scope.cancel();
  }

  /** Ends what is still under way, and waits for that. */
  async cancelAndWait(): Promise<void> {
    this.cancel();
    await CancellationScope.nonCancellable(() => condition(() => !this.byKey.size && !this.isAsking));
  }

  /** Waits until there is a reason to ask for a new schedule. Throws what any task threw. */
  async waitForChange(until?: number): Promise<void> {
    if (until === undefined || this.isWoken) await condition(() => this.isWoken);
    else
      await condition(() => this.isWoken, Math.max(1, until - Date.now()), {
        summary: 'Wait until the agent may work again',
      });
    if (this.fault) throw this.fault;
  }
}
