import { createColors } from 'picocolors';
import { printable } from '../../lib/text.js';
import type { Tone } from '../../reporting/event-text.js';

export const isTerminal = Boolean(process.stdout.isTTY) && process.env.TERM !== 'dumb';

export const colors = createColors(isTerminal && !process.env.NO_COLOR);

const PAINTS = { plain: String, quiet: colors.dim, good: colors.green, warning: colors.yellow, bad: colors.red };

export const paint = (tone: Tone, text: string): string => PAINTS[tone](text);

/** Text that can neither drive a terminal nor pass for the marker that ends a complete run. */
export const safe = (text: string): string => printable(text).replace(/<(\/?promise)>/gi, '‹$1›');

/** The same for JSON, where escapes do it without changing a value. */
export const safeJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    /<(?=\/?promise)|[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/gi,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

const closing = new AbortController();
// A reader that has gone (`| head`, a closed terminal) must not take the worker down with it.
process.stdout.on('error', () => closing.abort());

/** For commands that only look: aborted by Ctrl-C, or when nobody reads any more. */
export function untilUnwanted(): AbortSignal {
  process.once('SIGINT', () => closing.abort());
  return closing.signal;
}

export function write(text: string): void {
  if (text && process.stdout.writable) process.stdout.write(text);
}

export const print = (lines: string[]): void => write(lines.map((line) => `${line}\n`).join(''));
