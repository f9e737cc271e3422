// What the page tells of one attempt: what was said, what ran, and which tests failed.
import type { StoredRun } from '../../run/store.js';
import type { Failure } from '../../workspace/checks/failures/read.js';
import { redact } from '../../lib/secrets/redact.js';
import type { Attempt } from '../attempt-history.js';
import type { Tone } from '../event-text.js';
import { findFailingTests } from '../failing-tests.js';
import { toCost, type Cost } from '../format.js';
import { LogFollower } from '../tail.js';
import { getTaskName } from '../task-names.js';
import { cutText, sum } from './room.js';
import { judgeSpan } from './span-verdict.js';

export interface Excerpt {
  title: string;
  tone: Tone;
  elapsedMs?: number;
  /** The end of its log. */
  output: string;
  isCut: boolean;
  /** It tells why the attempt failed. */
  isCause: boolean;
}

export interface AttemptReport extends Cost {
  number: number;
  outcome?: { word: string; tone: Tone };
  model?: string;
  remarks: [label: string, text: string][];
  failingTests: Failure[];
  /** Failing tests that there was no room for. */
  moreFailing: number;
  excerpts: Excerpt[];
  /** The commit that holds its change, if it made one. */
  commit?: string;
  logsCommand: string;
}

export interface AttemptContext {
  run: StoredRun;
  secrets: string[];
  isLive: boolean;
  /** About how many characters an attempt may take. */
  room: number;
  /** The words that aim a command at the task. */
  target: string;
}

const LINES = { failed: 40, other: 8 };
const MOST_FAILING = 10;

/** Work that changed nothing is its base, whose diff is another's. */
export const getChangeCommit = ({ landed, work }: Attempt): string | undefined =>
  landed ?? (work?.commit === work?.base ? undefined : work?.commit);

export function reportAttempt(attempt: Attempt, context: AttemptContext): AttemptReport {
  const { number, spans, spent } = attempt;
  const { room, secrets, target } = context;
  const remarks = listRemarks(attempt, context.run);
  const { tests: shown, count } = findFailingTests(
    context.run,
    attempt,
    Math.min(MOST_FAILING, Math.ceil(room / 1000)),
  );
  // Half of a secret could no longer be found, so secrets are hidden before the cut.
  const cut = (text: string, parts: number): string =>
    cutText(redact(text, secrets), room / 3 / parts, 'the rest is in the logs');
  return {
    number,
    ...toCost(spent),
    outcome: nameOutcome(attempt),
    model: spans.findLast(({ step }) => step === 'implement')?.model,
    remarks: remarks.map(([label, text]) => [label, cut(text, remarks.length)]),
    failingTests: shown.map(({ id, message }) => ({ id: cut(id, shown.length), message: cut(message, shown.length) })),
    moreFailing: count - shown.length,
    excerpts: listExcerpts(attempt, context),
    commit: getChangeCommit(attempt),
    logsCommand: `ralph-temporal logs ${target} --attempt ${number}`,
  };
}

function nameOutcome({ landed, failure, uncounted, question, obstacle }: Attempt): AttemptReport['outcome'] {
  if (landed) return { word: 'landed', tone: 'good' };
  if (failure) return uncounted ? { word: 'not counted', tone: 'warning' } : { word: 'failed', tone: 'bad' };
  if (obstacle) return { word: 'needs a person', tone: 'warning' };
  return question ? { word: 'asked', tone: 'warning' } : undefined;
}

function listRemarks(attempt: Attempt, { journal }: StoredRun): [string, string][] {
  const { statement, doubts, opinion, question, obstacle, answer, failure, uncounted } = attempt;
  const others = uncounted?.builtOn.map((key) => getTaskName(journal.state, key).id).join(', ');
  const remarks = {
    'The agent says': statement?.summary,
    'It could not verify': statement?.unverified?.join('\n'),
    'It proposes': statement?.proposals?.map(({ title, description }) => `${title}: ${description}`).join('\n'),
    Doubts: doubts.map(({ detail }) => detail).join('\n'),
    'Second opinion': opinion,
    Question: question,
    'Why it stopped': obstacle,
    'Your answer': answer ?? (question && 'None was given.'),
    [others ? `Failed on the work of ${others}, which had not landed` : uncounted ? 'Set back' : 'Failure']:
      failure?.message,
  };
  return Object.entries(remarks).flatMap(([label, text]) => (text ? [[label, text]] : []));
}

function listExcerpts({ spans, failure }: Attempt, { run, isLive, room }: AttemptContext): Excerpt[] {
  const logs = spans.map((span) => ({
    log: span.log,
    ...judgeSpan(span, run.journal.state, isLive),
    elapsedMs: span.endedAt && span.endedAt - span.startedAt,
  }));
  // A hook has no span of its own.
  if (failure?.log && !spans.some(({ log }) => log === failure.log))
    logs.push({ log: failure.log, tone: 'bad', title: failure.cause, elapsedMs: undefined });

  const weigh = (log: string): number => (log === failure?.log ? LINES.failed : LINES.other);
  const bytesPerLine = Math.min(200, Math.floor(room / 3 / sum(logs.map(({ log }) => weigh(log)))));
  return logs.map(({ log, title, tone, elapsedMs }) => {
    const { lines, skippedBytes } = new LogFollower(run.path(log), weigh(log) * bytesPerLine).latest(true);
    const filled = lines.filter((line) => line.trim());
    const output = filled.slice(-weigh(log)).join('\n');
    const isCut = skippedBytes > 0 || filled.length > weigh(log);
    return { title, tone, elapsedMs, output, isCut, isCause: log === failure?.log };
  });
}
