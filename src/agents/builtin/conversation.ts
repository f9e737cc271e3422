import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../../lib/files.js';
import { printable } from '../../lib/text.js';
import { advance, replayEntries, type ConversationState } from './state.js';
import { describeEntry } from './transcript.js';
import type { ConversationEntry } from './types.js';

const ENTRIES = 'conversation.jsonl';
export const READABLE_LOG = 'session.log';

/** A last line with no line break was torn by a crash, and never counted as written. */
export function readEntries(folder: string): { entries: ConversationEntry[]; tornAt?: number } {
  const content = readIfThere(join(folder, ENTRIES)) ?? Buffer.alloc(0);
  const end = content.lastIndexOf('\n') + 1;
  const lines = content.toString('utf8', 0, end).split('\n').slice(0, -1);
  return {
    entries: lines.map((line) => JSON.parse(line) as ConversationEntry),
    tornAt: end < content.length ? end : undefined,
  };
}

/** The session's whole state, as an append-only file. Only the holder of the session's lock may open it. */
export class Conversation {
  readonly entries: ConversationEntry[];
  state: ConversationState;

  constructor(private readonly folder: string) {
    const { entries, tornAt } = readEntries(folder);
    if (tornAt !== undefined) truncateSync(join(folder, ENTRIES), tornAt);
    this.entries = entries;
    this.state = replayEntries(entries);
  }

  append(entry: ConversationEntry): void {
    appendFileSync(join(this.folder, ENTRIES), `${JSON.stringify(entry)}\n`, { mode: 0o600 });
    this.entries.push(entry);
    if (entry.type === 'rewind') this.state = replayEntries(this.entries);
    else advance(this.state, entry);

    const text = describeEntry(entry);
    const line = text && `${new Date().toISOString()} ${printable(text)}\n\n`;
    if (line) appendFileSync(join(this.folder, READABLE_LOG), line, { mode: 0o600 });
  }
}
