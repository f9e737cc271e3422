import type { Redactor } from '../lib/secrets/redactor.js';
import type { EventBody } from './events.js';
import type { Journal } from './journal.js';
import type { RunState } from './run-state.js';

const FREE_TEXT = new Set(['message', 'question', 'text', 'reasons', 'summary', 'detail']);

/** How a worker writes to a run's journal: with secrets hidden. */
export class Recorder {
  private readonly noticed = new Set<string>();

  constructor(
    private readonly journal: Journal,
    private readonly redactor: Redactor,
  ) {}

  /** A value that never changes. Ask again after an `await`. */
  get state(): RunState {
    return this.journal.state;
  }

  /** Records events that hold together. */
  record(...bodies: EventBody[]): void {
    this.journal.append(...this.redactor.redactDeep(bodies, (key) => FREE_TEXT.has(key)));
  }

  noticeOnce(message: string, details: { droppedFrom?: string } = {}): void {
    if (!this.noticed.has(message)) this.record({ type: 'notice', message, ...details });
    this.noticed.add(message);
  }
}
