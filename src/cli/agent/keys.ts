import { printable } from '../../lib/text.js';

const ESCAPE = '\u001b';
const CTRL_C = '\u0003';

/** Does what Ctrl-C does in a terminal that is not in raw mode. */
export const interruptTask = (): void => void process.emit('SIGINT');

/** Reads the keyboard while the chat's agent works, since Esc raises no signal. */
export class KeyWatcher {
  private isWatching = false;
  private typed = '';

  /** Returns the text that was typed meanwhile. */
  async during(work: () => Promise<unknown>): Promise<string> {
    this.typed = '';
    this.start();
    await work().finally(() => this.stop());
    return this.typed.trimStart();
  }

  /** Lends the keyboard to a question. */
  async suspendedFor<T>(ask: () => Promise<T>): Promise<T> {
    if (!this.isWatching) return ask();
    this.stop();
    return ask().finally(() => this.start());
  }

  private start(): void {
    this.isWatching = true;
    process.stdin.setRawMode(true).setEncoding('utf8').on('data', this.onKeys).resume();
  }

  private stop(): void {
    this.isWatching = false;
    process.stdin.off('data', this.onKeys).pause().setRawMode(false);
  }

  private readonly onKeys = (keys: string): void => {
    // An arrow key begins with Esc too, but arrives in one piece with the rest of its sequence.
    if (keys.endsWith(ESCAPE) || keys.includes(CTRL_C)) interruptTask();
    else this.typed += printable(keys.replaceAll('\r', '\n'));
  };
}
