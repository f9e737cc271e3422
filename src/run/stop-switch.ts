import type { Redactor } from '../lib/secrets/redactor.js';
import type { EventBody } from './events.js';
import type { Journal } from './journal.js';
import { LOCAL_MACHINE } from './run-state.js';

/** What to record for a fault that is one machine's own, such as a full disk or a bad key. */
export const describeWorkerFault = (machine: string, message: string): EventBody =>
  machine === LOCAL_MACHINE ? { type: 'halted', message } : { type: 'worker-left', machine, message };

/** Tells a worker that every process of a run has to end. */
export class StopSwitch {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;

  /** In a fleet the worker is one of several, so its end is not the run's. */
  constructor(
    private readonly journal: Journal,
    private readonly redactor: Redactor,
    private readonly machine: string,
  ) {}

  private get isOnlyWorker(): boolean {
    return this.machine === LOCAL_MACHINE;
  }

  get isRunStopping(): boolean {
    const { stopRequested, ending } = this.journal.state;
    return (this.signal.aborted && this.isOnlyWorker) || stopRequested || Boolean(ending);
  }

  stopWorker(): void {
    this.controller.abort();
  }

  /** For a fault of this machine's own. It halts a run that has no other, and takes a fleet's worker out. */
  failWorker(message: string): void {
    if (this.isOnlyWorker) return this.halt(message);
    if (this.journal.state.workersOut.has(this.machine)) return;
    this.journal.appendOrRemember(describeWorkerFault(this.machine, this.redactor.redact(message)));
  }

  /** Ends the run for a fault. The tasks to `reopen` get their attempts anew when it goes on. */
  halt(message: string, reopen?: string[]): void {
    this.journal.appendOrRemember({ type: 'halted', message: this.redactor.redact(message), reopen });
    if (this.isOnlyWorker) this.stopWorker();
  }
}
