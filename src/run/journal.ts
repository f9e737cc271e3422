import { appendFileSync, closeSync, openSync, readSync, statSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { readIfThere } from '../lib/files.js';
import { storedEventSchema, type EventBody, type RunEvent } from './events.js';
import { reduceRun } from './reduce-run.js';
import { EMPTY_RUN, type RunState } from './run-state.js';

/** One line of the journal: events that hold together or not at all. */
const entrySchema = z.object({
  events: z.array(storedEventSchema),
  /** In a fleet, the entry's name on every machine. */
  id: z.string().optional(),
  /** Set on entries that another machine wrote. */
  from: z.object({ machine: z.string() }).optional(),
});
export type JournalEntry = z.output<typeof entrySchema>;

/** Entries that a fleet's worker has recorded, and that wait for their place in the journal. */
export interface PendingEntries {
  /** Another array after each change. */
  readonly entries: readonly { events: RunEvent[] }[];
  add(events: RunEvent[], options?: { mayBeLost: boolean }): void;
  remove(id: string): void;
}

/** An append-only file that the worker and every command may write. */
export class Journal {
  /** As of the last `refresh` or `append`. Pending entries count as if they came last. */
  state: RunState = EMPTY_RUN;
  readonly entries: JournalEntry[] = [];
  /** The lines, from 1, that hold no entry. A line that a crash tore is passed over without a word. */
  readonly damagedLines: number[] = [];
  private offset = 0;
  private lineCount = 0;
  private inode?: number;
  private stateOfFile: RunState = EMPTY_RUN;
  private pending?: PendingEntries;
  private pendingInState?: PendingEntries['entries'];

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

  /** From now on, what is appended waits there until it comes back through `appendEntries`. */
  divertTo(pending: PendingEntries): void {
    this.pending = pending;
    for (const { id } of this.entries) if (id) pending.remove(id);
    this.refresh();
  }

  append(...bodies: EventBody[]): void {
    if (!bodies.length) return;
    if (!this.pending) return this.appendEntries([toEntry(bodies)]);
    this.pending.add(toEntry(bodies).events);
    this.refresh();
  }

  /** For how a run ends. If the disk is too full to hold that, this process at least knows it. */
  appendOrRemember(body: EventBody): void {
    try {
      this.append(body);
    } catch {
      const { events } = toEntry([body]);
      this.pending?.add(events, { mayBeLost: true });
      this.updateState(this.pending ? [] : events);
    }
  }

  appendEntries(entries: JournalEntry[]): void {
    if (entries.length) appendFileSync(this.path, toLines(entries), { mode: 0o600, flush: true });
    this.refresh();
  }

  /** For a copy of a fleet's journal that is not in the fleet's order. */
  replaceEntries(entries: JournalEntry[]): void {
    writeFileAtomic.sync(this.path, toLines(entries), { mode: 0o600 });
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
    for (const { id } of entries) if (id) this.pending?.remove(id);
    this.updateState(listEvents(entries));
    return this.state;
  }

  private updateState(newInFile: RunEvent[]): void {
    const pending = this.pending?.entries;
    if (!newInFile.length && pending === this.pendingInState) return;
    this.stateOfFile = reduceRun(this.stateOfFile, newInFile);
    this.state = reduceRun(this.stateOfFile, listEvents(pending ?? []));
    this.pendingInState = pending;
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
    const { size = 0, ino = this.inode } = statSync(this.path, { throwIfNoEntry: false }) ?? {};
    if (ino !== (this.inode ?? ino)) {
      // The file was replaced, so it is read from its beginning.
      this.offset = this.lineCount = this.entries.length = this.damagedLines.length = 0;
      this.stateOfFile = EMPTY_RUN;
    }
    this.inode = ino;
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

const listEvents = (entries: PendingEntries['entries']): RunEvent[] => entries.flatMap(({ events }) => events);

/** The leading line break ends whatever a crash left unfinished. */
const toLines = (entries: JournalEntry[]): string => entries.map((entry) => `\n${JSON.stringify(entry)}\n`).join('');

function toEntry(bodies: EventBody[]): JournalEntry {
  const at = Date.now();
  return { events: bodies.map((body) => ({ ...body, at })) };
}
