import type { Usage } from '../types.js';
import { plural } from '../../lib/text.js';
import { cap } from './truncate.js';
import { listToolCalls, joinText } from './state.js';
import type { SessionEnding, ConversationEntry, Message, ToolResult, Turn } from './types.js';

const EXCERPT = { lines: 40, bytes: 2000 };

export const describeUsage = ({ tokens, costUsd }: Usage): string =>
  `${tokens?.toLocaleString('en') ?? 'unknown'} tokens, cost ${costUsd === undefined ? 'unknown' : `$${costUsd.toFixed(4)}`}`;

/** For the readable log. */
export function describeEntry(entry: ConversationEntry): string | undefined {
  switch (entry.type) {
    case 'prompt':
      return `User: ${entry.text}`;
    case 'note':
      return `Note: ${entry.text}`;
    case 'reply':
      return `${describeReply(entry)}\n(${describeUsage(entry.usage)})`;
    case 'result':
      return describeResult(entry) + (entry.ending ? `\n${describeEnding(entry.ending)}` : '');
    case 'end':
      return describeEnding(entry.ending);
    case 'commands-allowed':
      return 'The user allowed commands.';
    case 'overflow':
      return 'The model refused the conversation as too long.';
    case 'summary':
      return `Summary of ${plural(entry.replaces, 'message')}: ${entry.text}`;
    case 'rewind':
      return entry.to ? 'Reverted to a checkpoint.' : 'The conversation was emptied.';
    case 'intent':
    case 'damaged':
      return undefined;
  }
}

/** For the model that writes a summary. */
export const describeMessage = (message: Message): string =>
  message.role === 'user'
    ? `User: ${message.text}`
    : [describeReply(message), ...message.results.map(describeResult)].join('\n');

function describeReply(reply: Pick<Turn, 'parts'>): string {
  const calls = listToolCalls(reply).map((call) => `Call: ${call.name} ${cap(call.arguments, EXCERPT)}`);
  return [`Model: ${joinText(reply)}`.trimEnd(), ...calls].join('\n');
}

const describeResult = ({ output, failed }: ToolResult): string =>
  `${failed ? 'Error' : 'Result'}: ${cap(output, EXCERPT)}`;

const describeEnding = ({ outcome, summary }: SessionEnding): string => `Ended (${outcome}): ${summary}`;
