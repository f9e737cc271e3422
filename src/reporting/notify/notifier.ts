import type { Redactor } from '../../lib/secrets/redactor.js';
import { readSettingsInForce } from '../../run/run-settings.js';
import type { StoredRun } from '../../run/store.js';
import type { Trigger } from './message.js';
import { notify } from './send.js';
import { findTrigger } from './triggers.js';

/** Follows a journal, and tells the user of what this machine has recorded that is worth telling. */
export class Notifier {
  private read: number;
  private sending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly run: StoredRun,
    private readonly redactor: Redactor,
  ) {
    this.read = run.journal.entries.length;
  }

  /** Resolves when all so far has been sent. Nobody has to wait for that. */
  sendNews(): Promise<unknown> {
    const { entries, state } = this.run.journal;
    const events = entries.slice(this.read).flatMap(({ events, from }) => (from ? [] : events));
    this.read = entries.length;
    const sent = events.flatMap((event) => findTrigger(event, state) ?? []).map((trigger) => this.send(trigger));
    return (this.sending = Promise.allSettled([this.sending, ...sent]).then(() => undefined));
  }

  async send(trigger: Trigger): Promise<void> {
    await notify(this.run, readSettingsInForce(this.run), this.redactor.values, trigger);
  }
}
