import { oneLine } from '../../lib/text.js';
import { approvalCommands } from '../../reporting/action-items.js';
import { describeEvent } from '../../reporting/event-text.js';
import { byteText } from '../../reporting/format.js';
import { readLastLines } from '../../reporting/tail.js';
import { isLatest, taskArguments } from '../../reporting/task-names.js';
import type { WatchEvent } from '../../reporting/watch.js';
import type { StoredRun } from '../../run/store.js';
import { colors, paint, safe } from './output.js';
import { suggestionLines } from './summary.js';

const FAILURE_LINES = 12;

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

  if (event.type === 'attempt-failed' && event.failure.log && ['check', 'hook'].includes(event.failure.cause))
    return [...lines, ...readLastLines(run.path(event.failure.log), FAILURE_LINES).map(quote)];
  if (event.type === 'approval-wanted') {
    const { readDiff } = await import('../../reporting/diffs.js');
    const diff = (await readDiff(run, event.commit)).map((line) => `  ${paintDiff(safe(line).slice(0, 500))}`);
    return [
      ...diff,
      ...lines,
      ...suggestionLines(approvalCommands(taskArguments(run, event.task, isLatest(run))), '  '),
    ];
  }
  return lines;
}

const paintDiff = (line: string): string =>
  paint(line.startsWith('+') ? 'good' : line.startsWith('-') ? 'bad' : 'plain', line);
