// What a job prints: into its log, and for an agent through the reader of its tool.
import { closeSync, constants, openSync, readSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { createReader, type Reader } from '../agents/reader.js';
import type { Exit } from './launch.js';
import { bufferLines } from './lines.js';
import { lastLines, openLog, readable, RecentLines } from './log.js';
import { hideSecrets } from './secrets.js';
import type { JobResult, JobSpec } from './types.js';

const STDERR_KEPT = 8000;
const LARGEST_RESULT = 2 ** 20;

export interface Output {
  /** Settles when both streams have closed. */
  follow(stdout: Readable, stderr: Readable, onOutput: () => void): Promise<unknown>;
  finish(exit: Exit): Pick<JobResult, 'tail' | 'report'>;
  fault(): Error | undefined;
  close(): void;
}

export function openOutput({ log: path, secrets, agent, input }: JobSpec): Output {
  const log = openLog(path, secrets);
  const reader = agent && createReader(agent.tool, input);
  const complaints = new RecentLines(STDERR_KEPT);
  const out = bufferLines((lines) => log.add(reader ? readAll(reader, lines, agent.tool === 'command') : lines));
  const err = bufferLines((lines) => {
    complaints.add(lines);
    log.add(lines);
  });

  return {
    follow(stdout, stderr, onOutput) {
      const closings = (
        [
          [stdout, out],
          [stderr, err],
        ] as const
      ).map(([stream, buffer]) => {
        stream.on('data', (chunk: Buffer) => {
          onOutput();
          buffer.add(chunk);
        });
        return new Promise((resolve) => stream.on('close', resolve).on('error', resolve));
      });
      return Promise.all(closings);
    },
    finish({ exitCode, refusal }) {
      if (refusal) err.add(Buffer.from(refusal));
      out.end();
      err.end();
      const stderrTail = lastLines(readable(complaints.text(), secrets));
      const report = agent && reader?.finish({ exitCode, stderrTail, result: readResult(agent.resultFile) });
      const hide = (_: string, value: unknown): unknown =>
        typeof value === 'string' ? hideSecrets(value, secrets) : value;
      return { tail: log.finish(), report: report && (JSON.parse(JSON.stringify(report, hide)) as unknown) };
    },
    fault: () => log.fault,
    close: () => log.close(),
  };
}

/** Bounded, and never waits: the agent may have put anything there. */
function readResult(path: string): string | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const content = Buffer.allocUnsafe(LARGEST_RESULT);
    return content.toString('utf8', 0, readSync(file, content));
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** A command's lines are logged as they are, so a whole block can pass as one. That keeps a flood cheap. */
function readAll(reader: Reader, lines: string, isPlain: boolean): string {
  const block = lines.slice(0, -1);
  const logged = (isPlain ? [block] : block.split('\n')).flatMap((line) => reader.read(line));
  return logged.length ? `${logged.join('\n')}\n` : '';
}
