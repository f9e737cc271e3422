import { appendFileSync, closeSync, openSync, readSync, statSync } from 'node:fs';
import type { EventBody, RunEvent } from './events.js';
import { RunState } from './run-state.js';

/** One line of the journal: events that hold together or not at all. */
export interface JournalEntry {
  events: RunEvent[];
  /** Set on entries that another machine wrote: its name, and the entry's place among that machine's own. */
  from?: { machine: string; index: number };
}

/** An append-only file that the worker and every command may write. A line that a crash tore is passed over. */
export class Journal {
  readonly state = new RunState();
  readonly entries: JournalEntry[] = [];
  private offset = 0;

  constructor(private readonly path: string) {
    this.refresh();
  }

  append(...bodies: EventBody[]): void {
    const at = Date.now();
    if (bodies.length) this.appendEntries([{ events: bodies.map((body) => ({ ...body, at })) }]);
  }

  appendEntries(entries: JournalEntry[]): void {
    // The leading line break ends whatever a crash left unfinished.
    appendFileSync(this.path, entries.map((entry) => `\n${JSON.stringify(entry)}\n`).join(''), { mode: 0o600 });
    this.refresh();
  }

  /** Takes in what was written since the last call. */
  refresh(): RunState {
    const unread = this.readUnread();
    const end = unread.lastIndexOf('\n') + 1;
    this.offset += end;
    for (const line of unread.toString('utf8', 0, end).split('\n')) {
      const entry = parseEntry(line);
      if (!entry) continue;
      this.entries.push(entry);
      for (const event of entry.events) this.state.apply(event);
    }
    return this.state;
  }

  private readUnread(): Buffer {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    const unread = Buffer.allocUnsafe(Math.max(0, size - this.offset));
    if (!unread.length) return unread;
    const file = openSync(this.path, 'r');
    try {
      return unread.subarray(0, readSync(file, unread, { position: this.offset }));
    } finally {
      closeSync(file);
    }
  }
}

export function parseEntry(line: string): JournalEntry | undefined {
  try {
    return line ? (JSON.parse(line) as JournalEntry) : undefined;
  } catch {
    return undefined;
  }
}
