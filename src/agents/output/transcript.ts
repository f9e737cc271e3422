import { oneLine } from '../../lib/text.js';
import type { AgentEvent, AgentError, Usage } from '../types.js';

const LONGEST_TEXT = 1_000_000;
const LONGEST_LINE = 10_000;

/** The end of a text that may grow without limit. */
export class TextTail {
  private kept = '';

  add(text: string): void {
    this.kept += text;
    // Cutting at every addition would copy the whole text each time.
    if (this.kept.length > 2 * LONGEST_TEXT) this.kept = this.kept.slice(-LONGEST_TEXT);
  }

  get text(): string {
    return this.kept.slice(-LONGEST_TEXT).trim();
  }
}

/** What an agent's events add up to so far. */
export class Transcript {
  readonly usage: Usage = {};
  /** The last outcome, unless the agent has worked on since. */
  outcome?: { trouble?: AgentError; isFinal: boolean };
  /** Why the agent is to be ended, whatever it goes on to print. */
  unusable?: AgentError;
  private message = new TextTail();
  private openLine = '';

  get finalText(): string {
    return this.message.text;
  }

  /** Returns the lines for the log. */
  add(event: AgentEvent): string[] {
    if (event.type === 'text') return this.addText(event.text, event.isPiece);
    const lines = this.openLine ? [this.openLine] : [];
    this.openLine = '';
    if (event.type === 'usage') this.addUsage(event);
    if (event.type === 'unusable') {
      this.unusable = { kind: 'fatal', message: event.message };
      lines.push(`! ${event.message}`);
    }
    if (event.type === 'tool') {
      this.outcome = undefined;
      this.message = new TextTail();
      lines.push(
        `→ ${[oneLine(event.name, 80), oneLine(event.detail.slice(0, LONGEST_LINE), 300)].filter(Boolean).join(': ')}`,
      );
    }
    if (event.type === 'outcome') {
      const { trouble, finalText } = event;
      if (finalText && finalText.trim() !== this.finalText) lines.push(...this.addText(finalText));
      if (trouble && trouble.message !== this.outcome?.trouble?.message) lines.push(`! ${trouble.message}`);
      // An error may otherwise be one that the CLI is waiting out in silence.
      this.outcome = { trouble, isFinal: event.isFinal ?? !trouble };
    }
    return lines;
  }

  private addUsage(more: Usage): void {
    for (const kind of ['tokens', 'costUsd'] as const) {
      const amount = more[kind];
      if (amount !== undefined && Number.isFinite(amount) && amount >= 0)
        this.usage[kind] = (this.usage[kind] ?? 0) + amount;
    }
  }

  private addText(text: string, isPiece = false): string[] {
    if (!isPiece && !text.trim()) return [];
    this.outcome = undefined;
    if (!isPiece) this.message = new TextTail();
    this.message.add(text);
    const lines = (this.openLine + text).split('\n');
    this.openLine = isPiece && (lines.at(-1)?.length ?? 0) < LONGEST_LINE ? (lines.pop() ?? '') : '';
    return lines;
  }
}
