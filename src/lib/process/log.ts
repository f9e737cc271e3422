import { closeSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { privateFolder } from '../files.js';
import { redact } from '../secrets/redact.js';
import { printable } from '../text.js';

const HEAD_BYTES = 4 * 2 ** 20;
const TAIL_LENGTH = 2 ** 19;
const LONGEST_LINE = 16_000;
const LAST_LINES = 40;
const LAST_LENGTH = 4000;

export interface Log {
  /** Takes whole lines. */
  add(lines: string): void;
  /** Writes the end of a log that outgrew its cap, and returns the last lines. */
  finish(): string;
  close(): void;
  /** The first failed write. Nothing is written after it. */
  fault?: Error;
}

export const trimToLastLines = (text: string): string =>
  text.trimEnd().slice(-LAST_LENGTH).split('\n').slice(-LAST_LINES).join('\n');

/** Plain text with no secrets. A carriage return starts a new line, as progress bars mean it to. */
export const toLogText = (lines: string, secrets: string[]): string =>
  redact(printable(lines.replace(/\r+\n?/g, '\n')), secrets)
    .split('\n')
    .map((line) =>
      line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE / 2)} […] ${line.slice(-LONGEST_LINE / 2)}` : line,
    )
    .join('\n');

/** The newest blocks of lines. They stay raw until they are needed, which keeps a flood of output cheap. */
export class RecentLines {
  dropped = false;
  private blocks: string[] = [];
  private length = 0;

  constructor(private readonly keptLength: number) {}

  add(lines: string): void {
    this.blocks.push(lines);
    this.length += lines.length;
    if (this.length < 2 * this.keptLength) return;
    let count = 0;
    for (const { length } of this.blocks) {
      if (this.length - length < this.keptLength) break;
      this.length -= length;
      count++;
    }
    this.blocks.splice(0, count);
    this.dropped ||= count > 0;
  }

  text(): string {
    return this.blocks.join('');
  }
}

/** The file is only ever appended to, so that it can be followed. */
export function openLog(path: string, secrets: string[]): Log {
  privateFolder(dirname(path));
  const file = openSync(path, 'a', 0o600);
  const overflow = new RecentLines(TAIL_LENGTH);
  let written = 0;
  let recent = '';

  function write(text: string): void {
    written += Buffer.byteLength(text);
    recent = (recent + text).slice(-2 * LAST_LENGTH);
    try {
      if (!log.fault) writeFileSync(file, text);
    } catch (error) {
      log.fault = error as Error;
    }
  }

  const log: Log = {
    add(lines) {
      if (written >= HEAD_BYTES) return overflow.add(lines);
      write(toLogText(lines, secrets));
    },
    finish() {
      const tail = toLogText(overflow.text(), secrets);
      if (overflow.dropped || tail.length > TAIL_LENGTH) write('[… output left out …]\n');
      write(tail.length > TAIL_LENGTH ? tail.slice(tail.indexOf('\n', tail.length - TAIL_LENGTH) + 1) : tail);
      return trimToLastLines(recent);
    },
    close: () => closeSync(file),
  };
  return log;
}
