import { readRecord, writeRecord } from '../../lib/files.js';
import type { RunEvent } from '../events.js';
import type { PendingEntries } from '../journal.js';
import type { RunFolder } from '../run-folder.js';
import { toSharedEntry, type SharedEntry } from './shared-entry.js';

/** What a worker has recorded and the journal does not hold yet. It is on disk, so the next worker here sends it. */
export class Outbox implements PendingEntries {
  entries: readonly SharedEntry[];
  private readonly path: string;

  constructor(
    private readonly run: RunFolder,
    private readonly machine: string,
  ) {
    this.path = run.path('outbox.json');
    this.entries = readRecord<SharedEntry[]>(this.path) ?? [];
  }

  add(events: RunEvent[], { mayBeLost = false } = {}): void {
    const entries = [...this.entries, toSharedEntry(this.run, this.machine, events)];
    if (!mayBeLost) writeRecord(this.path, entries, { flush: true });
    this.entries = entries;
  }

  /** The file is left as it is, since an entry that the journal holds is never sent again. */
  remove(id: string): void {
    if (this.entries.some((entry) => entry.id === id)) this.entries = this.entries.filter((entry) => entry.id !== id);
  }
}
