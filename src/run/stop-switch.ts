import type { Redactor } from '../lib/secrets/redactor.js';
import type { Journal } from './journal.js';

/** Tells a worker that every process of a run has to end. */
export class StopSwitch {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;

  /** In a fleet the worker is one of several, so its end is not the run's. */
  constructor(
    private readonly journal: Journal,
    private readonly redactor: Redactor,
    private readonly isOnlyWorker: boolean,
  ) {}

  get isRunStopping(): boolean {
    const { stopRequested, ending } = this.journal.state;
    return (this.signal.aborted && this.isOnlyWorker) || stopRequested || Boolean(ending);
  }

  stopWorker(): void {
    this.controller.abort();
  }

  /** Ends the run for a fault. The tasks to `reopen` get their attempts anew when it goes on. */
  halt(message: string, reopen?: string[]): void {
    this.journal.appendOrRemember({ type: 'halted', message: this.redactor.redact(message), reopen });
    if (this.isOnlyWorker) this.stopWorker();
  }
}
