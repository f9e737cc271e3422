// Several agents report a failed model request as ordinary text, and then end their turn as if all were well.
import { oneLine } from '../../lib/text.js';
import { TextTail } from '../output/transcript.js';
import type { ClientEvent } from './types.js';

/** The words of Copilot and Cursor, Qwen Code, Goose, and Cursor's for an account that needs attention. */
const ERROR_START =
  /^\s*(Error: |\[API Error|Ran into this error|Network error: |The provider refused this request|(Please sign in|Upgrade your plan|Add a payment method|Check your settings) to continue)/;
/** Only a model closes with one of our tags, so a message that does was not cut short. */
const CLOSING_TAG = /<\/(outcome|verdict|answer)>\W*$/;

/** The agent's text since its last tool call. */
export class LastMessage {
  private readonly whole = new TextTail();
  private lastPiece = '';

  add(piece: string): void {
    this.whole.add(piece);
    if (piece.trim()) this.lastPiece = piece;
  }

  findError(): ClientEvent | undefined {
    const { text } = this.whole;
    if (CLOSING_TAG.test(text)) return undefined;
    const error = [this.lastPiece, text].find((part) => ERROR_START.test(part));
    if (error) return { type: 'error', message: error.trim().replace(/^Error: /, '') };

    // This may be the model quoting some error, so its wording must not stop or delay the run.
    const lastParagraph = text.split('\n\n').at(-1) ?? '';
    if (!ERROR_START.test(lastParagraph)) return undefined;
    const message = oneLine(`The agent ended with: ${lastParagraph}`, 1000);
    return { type: 'outcome', finalText: '', trouble: { kind: 'error', message } };
  }
}
