import { oneLine } from '../../lib/text.js';
import { approvalCommands } from '../../reporting/action-items.js';
import { buildHistory } from '../../reporting/attempt-history.js';
import { describeEvent } from '../../reporting/event-text.js';
import { byteText } from '../../reporting/format.js';
import { readLastLines } from '../../reporting/tail.js';
import { isLatest, taskArguments } from '../../reporting/task-names.js';
import type { WatchEvent } from '../../reporting/watch.js';
import type { EventOfType } from '../../run/events.js';
import type { StoredRun } from '../../run/store.js';
import { colors, paint, safe } from './output.js';
import { suggestionLines } from './summary.js';

const FAILURE_LINES = 12;
const FAILING_TESTS = 3;
const LONGEST_LINE = 500;

/** The lines that tell of an event. What an agent or a check printed always stands behind a bar. */
export async function narrate(run: StoredRun, event: WatchEvent): Promise<string[]> {
  const label = event.id === undefined ? '' : `${colors.cyan(`[${safe(oneLine(event.id, 24))}]`)} `;
  const quote = (text: string): string => `${label}${colors.dim('│')} ${safe(text)}`;

  if (event.type === 'output') {
    if (event.source === 'check') return [];
    const skipped = event.skippedBytes
      ? [label + colors.dim(`… ${byteText(event.skippedBytes)} more is only in the log`)]
      : [];
    return [...skipped, quote(event.text)];
  }
  const sentence = describeEvent(event);
  if (!sentence) return [];
  const lines = safe(sentence.text)
    .trimEnd()
    .split('\n')
    .map((line) => label + paint(sentence.tone, line));

  if (event.type === 'attempt-failed') return [...lines, ...(await readFailure(run, event)).map(quote)];
  if (event.type === 'approval-wanted') {
    const { readDiff } = await import('../../reporting/diffs.js');
    const diff = (await readDiff(run, event.commit)).map((line) => `  ${paintDiff(safe(line).slice(0, LONGEST_LINE))}`);
    return [
      ...diff,
      ...lines,
      ...suggestionLines(approvalCommands(taskArguments(run, event.task, isLatest(run))), '  '),
    ];
  }
  return lines;
}

/** A test runner ends with its counts, so the end of the output is shown only where no test is known to have failed. */
async function readFailure(run: StoredRun, { task, failure }: EventOfType<'attempt-failed'>): Promise<string[]> {
  if (!failure.log || !['check', 'hook'].includes(failure.cause)) return [];
  const { findFailingTests } = await import('../../reporting/failing-tests.js');
  const attempts = buildHistory(run.journal).attempts.get(task) ?? [];
  const spans = attempts.flatMap((attempt) => attempt.spans);
  const { tests, count } = findFailingTests(run, { failure, spans }, FAILING_TESTS);
  if (!tests.some(({ message }) => message)) return readLastLines(run.path(failure.log), FAILURE_LINES);
  // A linter's complaint is part of its id.
  const lines = tests.flatMap(({ id, message }) =>
    id.includes(message) ? id : [id, ...message.split('\n').map((line) => `  ${line}`)],
  );
  const more = count > tests.length ? [`And ${count - tests.length} more.`] : [];
  return [...lines.map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line)), ...more];
}

const paintDiff = (line: string): string =>
  paint(line.startsWith('+') ? 'good' : line.startsWith('-') ? 'bad' : 'plain', line);
