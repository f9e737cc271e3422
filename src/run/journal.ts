import { appendFileSync, closeSync, openSync, readSync, statSync } from 'node:fs';
import * as z from 'zod';
import { readIfThere } from '../lib/files.js';
import { storedEventSchema, type EventBody, type RunEvent } from './events.js';
import { reduceRun } from './reduce-run.js';
import { EMPTY_RUN, type RunState } from './run-state.js';

/** One line of the journal: events that hold together or not at all. */
const entrySchema = z.object({
  events: z.array(storedEventSchema),
  /** Set on entries that another machine wrote: its name, and the entry's place among that machine's own. */
  from: z.object({ machine: z.string(), index: z.number() }).optional(),
});
export type JournalEntry = z.output<typeof entrySchema>;

/** An append-only file that the worker and every command may write. */
export class Journal {
  /** As of the last `refresh` or `append`. */
  state: RunState = EMPTY_RUN;
  readonly entries: JournalEntry[] = [];
  /** The lines, from 1, that hold no entry. A line that a crash tore is passed over without a word. */
  readonly damagedLines: number[] = [];
  private offset = 0;
  private lineCount = 0;

  constructor(readonly path: string) {
    // The file is made with its first entry, so an empty one has lost what it held.
    if (statSync(path, { throwIfNoEntry: false })?.size === 0) this.damagedLines.push(1);
    this.refresh();
  }

  describeDamage(): string[] {
    if (!this.damagedLines.length) return [];
    const lines = this.damagedLines.slice(0, 10).join(', ');
    return [`${this.path} is damaged at line ${lines}. What it told of attempts and spending there is forgotten.`];
  }

  append(...bodies: EventBody[]): void {
    if (bodies.length) this.appendEntries([toEntry(bodies)]);
  }

  /** For how a run ends. If the disk is too full to hold that, this process at least knows it. */
  appendOrRemember(body: EventBody): void {
    try {
      this.append(body);
    } catch {
      this.state = reduceRun(this.state, toEntry([body]).events);
    }
  }

  appendEntries(entries: JournalEntry[]): void {
    // The leading line break ends whatever a crash left unfinished.
    const lines = entries.map((entry) => `\n${JSON.stringify(entry)}\n`).join('');
    if (lines) appendFileSync(this.path, lines, { mode: 0o600, flush: true });
    this.refresh();
  }

  /** Reads what was written since the last call. */
  refresh(): RunState {
    const unread = this.readUnread();
    const end = unread.lastIndexOf('\n') + 1;
    this.offset += end;
    const lines = unread.toString('utf8', 0, end).split('\n').slice(0, -1);
    const entries = lines.flatMap((line) => this.parseLine(line) ?? []);
    for (const entry of entries) this.entries.push(entry);
    this.state = reduceRun(
      this.state,
      entries.flatMap(({ events }) => events),
    );
    return this.state;
  }

  private parseLine(line: string): JournalEntry | undefined {
    this.lineCount++;
    let value: unknown;
    try {
      value = line && JSON.parse(line);
    } catch {
      // A torn line is the beginning of an entry.
      if (!line.startsWith('{')) this.damagedLines.push(this.lineCount);
      return undefined;
    }
    const entry = value ? entrySchema.safeParse(value) : undefined;
    if (entry?.error) this.damagedLines.push(this.lineCount);
    return entry?.data;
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

/** Much faster than opening the journal, as it checks only the last entry. Undefined if a line is not whole. */
export function skimJournal(path: string): { types: Set<string>; last?: RunEvent } | undefined {
  const types = new Set<string>();
  let entry: JournalEntry | undefined;
  try {
    for (const line of readIfThere(path)?.toString().split('\n').filter(Boolean) ?? []) {
      entry = JSON.parse(line) as JournalEntry;
      for (const { type } of entry.events) types.add(type);
    }
  } catch {
    return undefined;
  }
  return { types, last: entrySchema.safeParse(entry).data?.events.at(-1) };
}

function toEntry(bodies: EventBody[]): JournalEntry {
  const at = Date.now();
  return { events: bodies.map((body) => ({ ...body, at })) };
}
