import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { isDistinctive, redact, redactDeep } from '../secrets/redact.js';
import { bufferLines, type LineBuffer } from './lines.js';
import { openLog, RecentLines, toLogText, trimToLastLines } from './log.js';
import type { Exit } from './spawn.js';
import type { JobResult, JobSpec } from './types.js';

const RESULT_FILE_BYTES = 2 ** 20;
const STDERR_TAIL_LENGTH = 8000;

/** Turns an agent's output into lines for its log, and then into its report. */
export type ReaderFactory = (
  tool: string,
  prompt: string,
) => {
  read(output: string): string[];
  lingerMs?(): number | undefined;
  finish(end: { exitCode?: number; stderrTail: string; result?: string }): unknown;
};

export interface JobOutput {
  /** Resolves when both streams have closed. */
  follow(stdout: Readable, stderr: Readable, onOutput: () => void): Promise<unknown>;
  /** Set while an agent's final result stands: how long it may stay silent before it is ended. */
  lingerMs(): number | undefined;
  finish(exit: Exit): Pick<JobResult, 'tail' | 'report'>;
  fault(): Error | undefined;
  close(): void;
}

/** Takes what a job prints to its log and, for an agent, to its report. */
export function openOutput({ log: path, secrets, agent, input }: JobSpec, createReader: ReaderFactory): JobOutput {
  // The reader shortens text, and half a secret is no longer found, so secrets are hidden before it too.
  // Not those that are mere words: they could be part of an event's syntax.
  const distinctive = secrets.filter(isDistinctive);
  const reader = agent && createReader(agent.tool, redact(input ?? '', distinctive));
  const log = openLog(path, secrets);
  const recentErrors = new RecentLines(STDERR_TAIL_LENGTH);

  const out = bufferLines((lines) => {
    if (!reader) return log.add(lines);
    const shown = splitEvents(redact(lines, distinctive)).flatMap((part) => reader.read(part));
    if (shown.length > 0) log.add(`${shown.join('\n')}\n`);
  });
  const errors = bufferLines((lines) => {
    recentErrors.add(lines);
    log.add(lines);
  });

  return {
    follow(stdout, stderr, onOutput) {
      const pump = (stream: Readable, buffer: LineBuffer) =>
        new Promise((resolve) => {
          stream.on('close', resolve).on('error', resolve);
          stream.on('data', (chunk: Buffer) => {
            onOutput();
            buffer.add(chunk);
          });
        });
      return Promise.all([pump(stdout, out), pump(stderr, errors)]);
    },
    finish({ exitCode, refusal }) {
      if (refusal) errors.add(Buffer.from(refusal));
      out.end();
      errors.end();
      const result = agent && readStart(agent.resultFile);
      const report = reader?.finish({
        exitCode,
        stderrTail: trimToLastLines(toLogText(recentErrors.text(), secrets)),
        result: result && redact(result, distinctive),
      });
      return { tail: log.finish(), report: redactDeep(report, secrets, isFreeText) };
    },
    lingerMs: () => reader?.lingerMs?.(),
    fault: () => log.fault,
    close: () => log.close(),
  };
}

/** Each event by itself. The lines between events stay together, which keeps a flood of them cheap. */
function splitEvents(lines: string): string[] {
  const parts: string[] = [];
  for (let start = 0; start < lines.length;) {
    const found = lines.indexOf(lines[start] === '{' ? '\n' : '\n{', start);
    const end = found < 0 ? lines.length - 1 : found;
    parts.push(lines.slice(start, end));
    start = end + 1;
  }
  return parts;
}

/** The agent may have put anything there: a huge file, a folder, a pipe that never opens. */
function readStart(path: string): string | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const content = Buffer.alloc(Math.min(fstatSync(file).size, RESULT_FILE_BYTES));
    return content.toString('utf8', 0, readSync(file, content));
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Tags such as `outcome` are our own words, and stay. */
const isFreeText = (key: string): boolean => key !== 'outcome' && key !== 'kind';
