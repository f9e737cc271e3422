import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../../lib/config/schema.js';
import { packageFile, writeRecord } from '../../lib/files.js';
import type { ModelRequest } from './model/model.js';
import type { ConversationState } from './state.js';
import { describeMessage } from './transcript.js';
import { cap } from './truncate.js';

const BYTES_PER_TOKEN = 4;
const MOST_OVERFLOWS = 3;

/** Decides when the conversation must shrink, and what goes. */
export interface Compactor {
  /** How many of the oldest messages a summary should replace now. 0 if none need to go, or none can. */
  messagesToCompact(state: ConversationState): number;
  /** Archives those messages, and gives the request for their summary. */
  prepareSummary(state: ConversationState, entry: number): Pick<ModelRequest, 'system' | 'messages'>;
}

export function createCompactor(settings: Settings['compaction'], window: number, sessionFolder: string): Compactor {
  function messagesToCompact(state: ConversationState): number {
    if (!settings.enabled || state.overflows > MOST_OVERFLOWS) return 0;
    if (!state.needsRoom && tokensIn(state) < (window * settings.threshold_pct) / 100) return 0;

    const turns = state.messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []));
    // After an overflow at least one turn has to go, whatever the settings say. After a second, all do.
    const room = state.overflows > 1 ? 0 : state.needsRoom ? turns.length - 1 : Infinity;
    const keep = Math.min(settings.keep_recent_turns, room);
    if (!turns.length || turns.length <= keep) return 0;
    return keep ? (turns.at(-keep) ?? 0) : state.messages.length;
  }

  return {
    messagesToCompact,
    prepareSummary(state, entry) {
      const old = state.messages.slice(0, messagesToCompact(state));
      writeRecord(join(sessionFolder, 'archive', `${entry}.json`), old);
      // As text, which can be cut to fit even when the messages themselves overflow.
      const transcript = old.map(describeMessage).join('\n\n');
      const room = Math.min((window * BYTES_PER_TOKEN) / 2, Buffer.byteLength(transcript));
      const bytes = room / 2 ** Math.max(0, state.overflows - 1);
      return {
        system: readFileSync(packageFile('prompts', 'builtin-summary.md'), 'utf8'),
        messages: [{ role: 'user', text: cap(transcript, { lines: Infinity, bytes }) }],
      };
    },
  };
}

/** The provider's last count, and an estimate of what came after it. */
function tokensIn({ messages, counted, turn }: ConversationState): number {
  if (counted) {
    const last = messages[counted.messages - 1];
    return counted.tokens + estimate([last?.role === 'assistant' && last.results, messages.slice(counted.messages)]);
  }
  // Straight after a summary, only another reply can give cause for the next.
  return turn ? estimate(messages) : 0;
}

const estimate = (content: unknown[]): number => JSON.stringify(content).length / BYTES_PER_TOKEN;
