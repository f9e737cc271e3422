import type { Usage } from '../types.js';
import type { ConversationEntry, Intent, Message, SessionCheck, SessionEnding, ToolCall, Turn } from './types.js';

/** What the entries of a conversation add up to. */
export interface ConversationState {
  messages: Message[];
  projectContext?: string;
  /** The prompt that opened the latest task, and those that added to it. */
  task?: string;
  /** The checks that were found in the project when it opened. */
  checks?: SessionCheck[];
  /** Undefined while the task is open. */
  ending?: SessionEnding;
  /** The latest turn, and those of its calls that have no result yet. */
  turn?: Turn;
  pending: ToolCall[];
  /** Set once the first pending call has begun to act. */
  intent?: Intent;
  commandsAllowed: boolean;
  /** The provider's count of the first `messages` messages. Unknown after a summary. */
  counted?: { tokens: number; messages: number };
  /** How often the model has refused the conversation as too long since it last replied. */
  overflows: number;
  needsRoom: boolean;
  /** Replies in a row that called no tool. */
  silentTurns: number;
  /** The latest reply reached the output limit. */
  truncated: boolean;
}

const emptyState = (): ConversationState => ({
  messages: [],
  pending: [],
  commandsAllowed: false,
  overflows: 0,
  needsRoom: false,
  silentTurns: 0,
  truncated: false,
});

export const hasOpenTask = (state: ConversationState): boolean => state.task !== undefined && !state.ending;

/** A prompt adds to a task that is open or waits for an answer. */
const continuesTask = (state: ConversationState): boolean => hasOpenTask(state) || state.ending?.outcome === 'question';

export const listToolCalls = ({ parts }: Pick<Turn, 'parts'>): ToolCall[] =>
  parts.filter((part) => part.type === 'tool-call');

export const joinText = ({ parts }: Pick<Turn, 'parts'>): string =>
  parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');

export function replayEntries(entries: ConversationEntry[]): ConversationState {
  let state = emptyState();
  for (const [index, entry] of entries.entries()) {
    if (entry.type !== 'rewind') applyEntry(state, entry);
    else {
      state = replayEntries(entries.slice(0, Math.min(entry.to, index)));
      if (hasOpenTask(state)) close(state, { outcome: 'cancelled', summary: 'Reverted to a checkpoint.' });
    }
  }
  return state;
}

export function applyEntry(state: ConversationState, entry: Exclude<ConversationEntry, { type: 'rewind' }>): void {
  switch (entry.type) {
    case 'prompt':
      state.projectContext = entry.briefing ?? state.projectContext;
      dismissCalls(state, 'the user wrote again first');
      if (continuesTask(state)) state.task = paragraphs(state.task, entry.text);
      else Object.assign(state, { task: entry.text, checks: entry.checks });
      Object.assign(state, { ending: undefined, overflows: 0, silentTurns: 0 });
      state.messages.push({ role: 'user', text: paragraphs(entry.briefing, entry.text) });
      break;
    case 'note':
      state.messages.push({ role: 'user', text: entry.text });
      break;
    case 'reply': {
      state.turn = { role: 'assistant', parts: entry.parts, results: [] };
      state.messages.push(state.turn);
      state.pending = listToolCalls(entry);
      state.counted = entry.usage.tokens
        ? { tokens: entry.usage.tokens, messages: state.messages.length }
        : state.counted;
      state.overflows = 0;
      state.silentTurns = state.pending.length ? 0 : state.silentTurns + 1;
      state.truncated = entry.truncated ?? false;
      break;
    }
    case 'intent':
      // The call of an intent or a result may have been on a damaged line, or dismissed because of one.
      if (state.pending.length) state.intent = entry.intent;
      break;
    case 'result':
      if (state.pending.length) answer(state, entry.output, entry.failed);
      if (entry.ending) close(state, entry.ending);
      break;
    case 'end':
      close(state, entry.ending);
      break;
    case 'damaged':
      // The line may have said that a call had begun, so none of those that are due may run.
      while (state.pending.length) answer(state, 'The record of this call is lost. It may or may not have run.', true);
      state.messages.push({ role: 'user', text: 'A part of this conversation is lost here.' });
      break;
    case 'commands-allowed':
      state.commandsAllowed = true;
      break;
    case 'overflow':
      state.overflows++;
      state.needsRoom = true;
      break;
    case 'summary': {
      const kept = state.messages.slice(entry.replaces);
      const keepsTask = kept.some((message) => message.role === 'user' && message.text === state.task);
      const text = paragraphs(
        state.projectContext,
        `# Summary of the conversation so far\n\n${entry.text}`,
        keepsTask ? undefined : `# The task in hand\n\n${state.task}`,
      );
      Object.assign(state, {
        messages: [{ role: 'user', text }, ...kept],
        turn: undefined,
        counted: undefined,
        needsRoom: false,
      });
      break;
    }
  }
}

function answer(state: ConversationState, output: string, failed?: boolean): void {
  state.turn?.results.push({ output, failed });
  state.pending = state.pending.slice(1);
  state.intent = undefined;
}

/** Providers refuse a conversation in which a call has no result. */
function dismissCalls(state: ConversationState, why: string): void {
  while (state.pending.length) {
    const what = state.intent ? 'This call was cut off, and may have had some effect' : 'This call was not run';
    answer(state, `${what}: ${why}.`, true);
  }
}

function close(state: ConversationState, ending: SessionEnding): void {
  dismissCalls(state, `the task ended (${ending.outcome})`);
  state.ending = ending;
}

const paragraphs = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join('\n\n');

/** One unknown amount makes the total unknown. */
export function sumUsage(usages: Usage[]): Usage {
  const sum = (key: keyof Usage): number | undefined =>
    usages.some((usage) => usage[key] === undefined)
      ? undefined
      : usages.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  return { tokens: sum('tokens'), costUsd: sum('costUsd') };
}

export const totalUsage = (entries: ConversationEntry[]): Usage =>
  sumUsage(entries.flatMap((entry) => ('usage' in entry ? entry.usage : [])));
