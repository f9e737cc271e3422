import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../../lib/files.js';
import { parseJsonLines } from '../../lib/json-lines.js';
import { printable } from '../../lib/text.js';
import { entrySchema } from './schemas.js';
import { applyEntry, replayEntries, type ConversationState } from './state.js';
import { describeEntry } from './transcript.js';
import type { ConversationEntry } from './types.js';

const ENTRIES = 'conversation.jsonl';
export const READABLE_LOG = 'session.log';

interface StoredConversation {
  entries: ConversationEntry[];
  /** A sentence for each line that could not be read. */
  warnings: string[];
  tornAt?: number;
}

export function readEntries(folder: string): StoredConversation {
  const path = join(folder, ENTRIES);
  const { values, tornAt } = parseJsonLines(readIfThere(path) ?? Buffer.alloc(0), entrySchema);
  const warnings = values.flatMap((entry, index) =>
    entry ? [] : `Line ${index + 1} of ${path} is damaged, and is left out.`,
  );
  if (tornAt !== undefined)
    warnings.push(`Line ${values.length + 1} of ${path} was only half written, and is left out.`);
  return { entries: values.map((entry) => entry ?? { type: 'damaged' }), warnings, tornAt };
}

/** The session's whole state, as an append-only file. Only the holder of the session's lock may open it. */
export class Conversation {
  readonly entries: ConversationEntry[];
  readonly warnings: string[];
  state: ConversationState;

  constructor(private readonly folder: string) {
    const { entries, warnings, tornAt } = readEntries(folder);
    if (tornAt !== undefined) truncateSync(join(folder, ENTRIES), tornAt);
    this.entries = entries;
    this.warnings = warnings;
    this.state = replayEntries(entries);
  }

  append(entry: ConversationEntry): void {
    appendFileSync(join(this.folder, ENTRIES), `${JSON.stringify(entry)}\n`, { mode: 0o600 });
    this.entries.push(entry);
    if (entry.type === 'rewind') this.state = replayEntries(this.entries);
    else applyEntry(this.state, entry);

    const text = describeEntry(entry);
    const line = text && `${new Date().toISOString()} ${printable(text)}\n\n`;
    if (line) appendFileSync(join(this.folder, READABLE_LOG), line, { mode: 0o600 });
  }
}
