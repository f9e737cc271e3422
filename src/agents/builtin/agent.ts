// The agent's rules:
// - The conversation alone says what is due. A caller can only ask for that step, and gets told the next.
// - A step is recorded before it is reported, so asking for it again does nothing twice.
// - Steps run one at a time, and never throw: every way to stop is an ending or a pause.
import { Mutex } from 'async-mutex';
import { messageOf } from '../../lib/errors.js';
import { plural } from '../../lib/text.js';
import type { AgentError, Usage } from '../types.js';
import type { Compactor } from './compaction.js';
import type { Conversation } from './conversation.js';
import { limitReached, toPause, type SessionLimits } from './limits.js';
import type { Model, ModelRequest } from './model/model.js';
import { hasOpenTask, joinText, sumUsage } from './state.js';
import type { ToolDispatcher } from './tools/dispatch.js';
import type { Emit, Pause, Reply, SessionEnding, SessionStep } from './types.js';

const MOST_RETRIES = 5;
const MOST_REMINDERS = 2;

export interface AgentParts {
  conversation: Conversation;
  model: Model;
  compactor: Compactor;
  dispatcher: ToolDispatcher;
  system: string;
  limits: SessionLimits;
  /** Whether a reply in words alone may end the task. */
  acceptsAnswer: boolean;
  emit: Emit;
}

/** The same step should be asked for again: at `notBefore`, or after a back-off. */
export interface Retry {
  kind: 'retry';
  notBefore?: number;
}

/** Works on the conversation's open task until it ends, pauses or `signal` aborts. */
export class Agent {
  private readonly mutex = new Mutex();
  private turns = 0;
  private spent: Usage = { tokens: 0, costUsd: 0 };
  private retries = 0;
  private pause?: Pause;

  constructor(
    private readonly parts: AgentParts,
    private readonly signal: AbortSignal,
  ) {}

  /** Waits for the step under way. Undefined means that there is more to do. */
  outcome(): Promise<SessionEnding | Pause | undefined> {
    return this.mutex.runExclusive(() => this.parts.conversation.state.ending ?? this.pause);
  }

  next(): SessionStep {
    const { conversation, compactor, dispatcher } = this.parts;
    const { state } = conversation;
    const entry = conversation.entries.length;
    if (!hasOpenTask(state) || this.pause || this.signal.aborted) return { kind: 'end', entry };
    if (state.pending[0]) return { kind: 'tool', entry, tool: dispatcher.nameOf(state.pending[0]) };
    return { kind: compactor.messagesToCompact(state) && !this.lastReplyHadNoToolCall() ? 'compact' : 'model', entry };
  }

  perform(kind: SessionStep['kind']): Promise<SessionStep | Retry> {
    return this.mutex.runExclusive(async () => {
      if (kind !== this.next().kind) return this.next();
      try {
        if (kind === 'tool') await this.useTool();
        if (kind === 'model') await this.takeTurn();
        if (kind === 'compact') await this.compact();
      } catch (error) {
        if (error instanceof ModelError) return this.recover(error.trouble) ?? this.next();
        if (!this.signal.aborted) this.stop({ kind: 'error', message: messageOf(error) });
      }
      return this.next();
    });
  }

  private async useTool(): Promise<void> {
    const { conversation, dispatcher } = this.parts;
    const [call] = conversation.state.pending;
    if (call) conversation.append({ type: 'result', ...(await dispatcher.dispatch(call, this.signal)) });
  }

  private async takeTurn(): Promise<void> {
    const { conversation, dispatcher, system, emit } = this.parts;
    if (!this.lastReplyHadNoToolCall()) {
      const { messages } = conversation.state;
      const onText = (text: string): void => emit({ type: 'delta', text });
      const reply = await this.ask({ system, messages, tools: dispatcher.definitions, onText });
      if (!reply) return;
      conversation.append({ type: 'reply', ...reply });
      this.turns++;
      if (joinText(reply)) emit({ type: 'text', text: joinText(reply) });
      emit({ type: 'usage', ...reply.usage });
    }
    if (this.lastReplyHadNoToolCall()) this.endOrRemind();
  }

  private async compact(): Promise<void> {
    const { conversation, compactor, emit } = this.parts;
    const replaces = compactor.messagesToCompact(conversation.state);
    emit({ type: 'notice', text: `Summarising ${plural(replaces, 'message')} to make room.` });
    const reply = await this.ask(compactor.prepareSummary(conversation.state, conversation.entries.length));
    if (!reply) return;
    emit({ type: 'usage', ...reply.usage });
    if (!joinText(reply))
      return this.stop({ kind: 'context', message: 'The model wrote no summary when asked for one.' });
    conversation.append({ type: 'summary', text: joinText(reply), replaces, usage: reply.usage });
  }

  /** Every paid call goes through here. Undefined if a limit forbids it. */
  private async ask(request: Omit<ModelRequest, 'signal'>): Promise<Reply | undefined> {
    const { model, limits, emit } = this.parts;
    this.pause = limitReached(limits, { ...this.spent, turns: this.turns });
    if (this.pause) return undefined;

    emit({ type: 'thinking' });
    const answer = await model({ ...request, signal: this.signal });
    if ('trouble' in answer) throw new ModelError(answer.trouble);
    this.retries = 0;
    this.spent = sumUsage([this.spent, answer.reply.usage]);
    return answer.reply;
  }

  private recover(trouble: AgentError): Retry | undefined {
    const { conversation, compactor, limits, emit } = this.parts;
    if (trouble.kind === 'context') {
      conversation.append({ type: 'overflow' });
      if (compactor.messagesToCompact(conversation.state)) return undefined;
    }
    const notBefore = trouble.kind === 'limit' ? trouble.resetsAt : undefined;
    const waitMs = (notBefore ?? 0) - Date.now();
    const mayPass = ['limit', 'transient'].includes(trouble.kind) && waitMs <= (limits.longestWaitMs ?? Infinity);
    if (!mayPass || ++this.retries > MOST_RETRIES) {
      this.stop(trouble);
      return undefined;
    }
    const when = waitMs > 0 ? ` in ${Math.ceil(waitMs / 1000)} s` : '';
    emit({ type: 'notice', text: `${trouble.message} Trying again${when} (${this.retries} of ${MOST_RETRIES}).` });
    return { kind: 'retry', notBefore };
  }

  /** The last message is a reply that called no tool. */
  private lastReplyHadNoToolCall(): boolean {
    const { messages, turn, silentTurns } = this.parts.conversation.state;
    return silentTurns > 0 && messages.at(-1) === turn;
  }

  private endOrRemind(): void {
    const { conversation, acceptsAnswer } = this.parts;
    const { turn, truncated, silentTurns } = conversation.state;
    const text = turn ? joinText(turn) : '';
    if ((acceptsAnswer && text && !truncated) || silentTurns > MOST_REMINDERS)
      return conversation.append({ type: 'end', ending: { outcome: 'answered', summary: text } });
    const reminder = truncated
      ? 'Your reply reached the output limit. Go on in smaller steps.'
      : 'You called no tool. Go on with a tool call, or end the task with declare_done or declare_failed.';
    conversation.append({ type: 'note', text: reminder });
  }

  private stop(trouble: AgentError): void {
    this.pause = toPause(trouble);
  }
}

class ModelError extends Error {
  constructor(readonly trouble: AgentError) {
    super(trouble.message);
  }
}
