import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { printable } from '../lib/text.js';

export const readSize = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

export interface LogLines {
  lines: string[];
  /** Passed over before the first line. */
  skippedBytes: number;
}

const LINE_BREAK = 10;

/** Reads the lines that a log gains, never more than `limit` bytes at a time. */
export class LogFollower {
  constructor(
    private readonly path: string,
    private readonly limit: number,
    private offset = 0,
  ) {}

  /** The newest lines. A line that has no end yet is left for later, unless the log `isClosed`. */
  latest(isClosed: boolean): LogLines {
    const size = readSize(this.path);
    const from = this.offset;
    const start = Math.max(from, size - this.limit);
    const unread = this.read(start, size);
    // After a leap, the first line has lost its beginning.
    const begin = start > from ? unread.subarray(0, -1).indexOf(LINE_BREAK) + 1 : 0;
    const end = isClosed || (start > from && !begin) ? unread.length : unread.lastIndexOf(LINE_BREAK) + 1;
    this.offset = start + end;
    const text = printable(unread.toString('utf8', begin, end));
    return { lines: text ? text.replace(/\n$/, '').split('\n') : [], skippedBytes: start + begin - from };
  }

  private read(start: number, end: number): Buffer {
    const buffer = Buffer.allocUnsafe(Math.max(0, end - start));
    if (!buffer.length) return buffer;
    const file = openSync(this.path, 'r');
    try {
      return buffer.subarray(0, readSync(file, buffer, { position: start }));
    } finally {
      closeSync(file);
    }
  }
}

/** The last lines of a log that are not blank. */
export const readLastLines = (path: string, count: number): string[] =>
  new LogFollower(path, count * 200)
    .latest(true)
    .lines.filter((line) => line.trim())
    .slice(-count);
