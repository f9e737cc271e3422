import { decode } from '../../lib/encoding.js';
import { oneLine } from '../../lib/text.js';
import type { PlanFiles, Task } from '../../plan/types.js';
import { getRunFile } from '../../run/run-file.js';
import type { WorkDescription } from './describe-work.js';

const PATTERNS = '## Codebase Patterns';
const PATTERNS_SECTION = new RegExp(`^${PATTERNS}.*(\\n+(?!#|---).+)*`, 'm');
const FILES_SHOWN = 30;

export interface ProgressEntry {
  task: Task;
  description: WorkDescription;
  files: string[];
}

/** The progress file for a task's commit on `onto`, if git holds it. */
export async function progressToCommit(
  path: string,
  onto: PlanFiles,
  entry: ProgressEntry,
): Promise<[string, Buffer][]> {
  return getRunFile(path).editInCommit(onto, (progress) => withEntry(progress, entry));
}

/** A file that git does not hold cannot be in the task's commit, so it is written once that has landed. */
export async function writeProgressInPlace(path: string, entry: ProgressEntry): Promise<void> {
  await getRunFile(path).editInPlace((progress) => withEntry(progress, entry));
}

/** `progress.txt` with one more entry at its end, and the task's patterns in the section at its top. */
function withEntry(progress: Buffer | undefined, { task, description, files }: ProgressEntry): Buffer {
  const before = progress?.length ? decode(progress).text : '# Progress\n';
  const more = files.length > FILES_SHOWN ? ['and more'] : [];
  const entry = [
    `## ${new Date().toISOString().slice(0, 10)} - ${oneLine(task.id)} - ${oneLine(task.title, 200)}`,
    ...description.summaries.map((summary, index) => `- ${index ? '' : 'Summary: '}${oneLine(summary)}`),
    `- Files: ${oneLine([...files.slice(0, FILES_SHOWN), ...more].join(', ')) || 'none'}`,
    ...description.learnings.map((learning) => `- Learned: ${oneLine(learning)}`),
  ];
  const after = `${withPatterns(before.replaceAll('\r\n', '\n'), description.patterns).trimEnd()}\n\n${entry.join('\n')}\n`;
  return Buffer.from(before.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after);
}

/** With its subsections. */
export const readPatterns = (text: string): string =>
  new RegExp(`^${PATTERNS}.*((?:\n+(?!##? |---).+)*)`, 'm').exec(text)?.[1] ?? '';

function withPatterns(text: string, patterns: string[]): string {
  const lines = [...new Set(patterns)]
    .map((pattern) => `\n- ${oneLine(pattern)}`)
    .filter((line) => !text.includes(`${line}\n`));
  if (PATTERNS_SECTION.test(text))
    return lines.length ? text.replace(PATTERNS_SECTION, (known) => known + lines.join('')) : text;
  const title = /^# .*\n+/.exec(text)?.[0] ?? '';
  return `${title.trimEnd()}\n\n${PATTERNS}${lines.join('')}\n\n${text.slice(title.length)}`.trimStart();
}
