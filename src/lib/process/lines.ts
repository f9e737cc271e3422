import { StringDecoder } from 'node:string_decoder';
import { openKeyStart } from '../secrets/redact.js';

/** An agent's event is one line, and may hold a whole file. */
const LONGEST_LINE = 8 * 2 ** 20;
const KEPT_LINE_END = 2 ** 16;

export interface LineBuffer {
  add(chunk: Buffer): void;
  end(): void;
}

/**
 * Passes on a stream as blocks of whole lines, each ending in a line break, so that no secret is split between two.
 * A line that is too long loses its middle.
 */
export function bufferLines(onLines: (lines: string) => void): LineBuffer {
  const decoder = new StringDecoder();
  let openKey = '';
  let lineStart = '';
  let lineEnd = '';

  function take(rest: string): string {
    const lines = openKey + lineStart + lineEnd + rest;
    openKey = lineStart = lineEnd = '';
    return lines;
  }

  return {
    add(chunk) {
      const text = decoder.write(chunk);
      const whole = text.lastIndexOf('\n') + 1;
      if (whole > 0) {
        const lines = take(text.slice(0, whole));
        const ready = openKeyStart(lines) ?? lines.length;
        openKey = lines.slice(ready);
        if (ready > 0) onLines(lines.slice(0, ready));
      }
      if (lineStart.length < LONGEST_LINE) lineStart += text.slice(whole);
      else lineEnd = (lineEnd + text).slice(-KEPT_LINE_END);
    },
    end() {
      const lines = take(decoder.end());
      if (lines) onLines(lines.endsWith('\n') ? lines : `${lines}\n`);
    },
  };
}
