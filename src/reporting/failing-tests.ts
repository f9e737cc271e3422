// The tests that an attempt failed, with their messages.
import type { StoredRun } from '../run/store.js';
import { readFailures, type Failure } from '../workspace/checks/failures/read.js';
import type { Attempt } from './attempt-history.js';
import { LogFollower } from './tail.js';

const BYTES_SEARCHED = 500_000;
const LINES_OF_MESSAGE = 15;
/** A stack trace, quoted source or a rule. */
const AFTER_MESSAGE = /^\s*(at \S|❯ |⎯|>? *\d+ ?\|)/;

/** The first `most` of them. The journal names those that count against the task, and the log has their messages. */
export function findFailingTests(
  run: StoredRun,
  { failure, spans }: Pick<Attempt, 'failure' | 'spans'>,
  most: number,
): { tests: Failure[]; count: number } {
  // The log of a failed set-up belongs to no check.
  const check = spans.findLast(({ log }) => log === failure?.log);
  if (failure?.cause !== 'check' || !failure.log || !check) return { tests: [], count: 0 };
  const { lines } = new LogFollower(run.path(failure.log), BYTES_SEARCHED).latest(true);
  const output = lines.join('\n');
  const [lane = ''] = /^\/[^/]+\/files\/[^/\s]+/.exec(output.split(run.lanesPath)[1] ?? '') ?? [];
  const { failures } = readFailures(output, run.lanesPath + lane);

  const { failing, failingCount = 0 } = check.result ?? {};
  // The journal shortens a long name.
  const findByName = (name: string): Failure =>
    failures.find(({ id }) => (name.endsWith('…') ? id.startsWith(name.slice(0, -1)) : id === name)) ?? {
      id: name,
      message: '',
    };
  const tests = failing?.map(findByName) ?? failures;
  return {
    tests: tests.slice(0, most).map((test) => ({ ...test, message: readWholeMessage(test, lines) })),
    count: Math.max(tests.length, failingCount),
  };
}

/** A failure holds the first line of its message. What was expected and what came are in the lines below that. */
function readWholeMessage({ id, message }: Failure, lines: string[]): string {
  const name = id.split(' › ').at(-1) ?? id;
  // TAP has a few fields between a test's name and its message.
  const reach = (at: number): number => (lines[at - 1]?.endsWith('error: |-') ? 8 : 2);
  const isUnderName = (at: number): boolean =>
    lines.slice(Math.max(0, at - reach(at)), at).some((line) => line.includes(name));
  const start = lines.findIndex((line, at) => line.trim() === message && isUnderName(at));
  if (!message || start < 0) return message;

  const indent = lines[start]?.search(/\S/) ?? 0;
  const body = lines.slice(start, start + LINES_OF_MESSAGE + 1);
  const end = body.findIndex((line, at) => at > 0 && (AFTER_MESSAGE.test(line) || line.slice(0, indent).trim()));
  const kept = body.slice(0, end < 0 ? LINES_OF_MESSAGE : end).map((line) => line.slice(indent));
  const isCut = end < 0 && body.length > LINES_OF_MESSAGE;
  return `${kept.join('\n').trimEnd()}${isCut ? '\n[… cut; the rest is in the logs]' : ''}`;
}
