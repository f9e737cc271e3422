// What a Markdown plan says around its boxes.
import type { Source } from '../source.js';
import type { Task } from '../types.js';
import { findFrontMatter } from './front-matter.js';
import type { Block } from './markdown.js';

const CONTEXT_HEADING = /\b(context|constraints?|conventions|rules|guidelines|non-goals|out of scope|notes)\b/i;
const MANUAL_TAG = /[[(](?:manual|human)(?:[ -](?:only|step|task))?[\])](?!\()|^[*_]*(?:manual|human)[*_]*:/i;
const MODEL_TAG = /\[model: *([^\s\]]+)\]/i;

/** `[manual]` and `[model: NAME]`, in a task's first line. */
export const readTags = (line: string): Pick<Task, 'manual' | 'model'> => ({
  manual: MANUAL_TAG.test(line),
  model: MODEL_TAG.exec(line)?.[1],
});

/** The lines from `line` up to `endLine`, without the indent that they share. */
export function textOfLines(source: Source, line: number, endLine: number): string {
  const lines = source.text.slice(source.startOf(line), source.startOf(endLine)).split(/\r\n?|\n/);
  const indent = lines.reduce((least, each) => (each.trim() ? Math.min(least, each.search(/\S/)) : least), Infinity);
  return lines
    .map((each) => each.slice(indent))
    .join('\n')
    .trim();
}

/** What stands before the first task, and later sections of constraints or notes that hold no task. */
export function contextOf(source: Source, blocks: Block[], tasks: Pick<Block, 'line' | 'endLine'>[]): string {
  const firstLine = source.lineAt(findFrontMatter(source)?.after ?? 0);
  const firstTask = tasks[0]?.line ?? Infinity;
  const headings = blocks.filter(({ kind, line }) => kind === 'heading' && line >= firstLine);
  const intro = blocks.filter(({ line }) => firstLine <= line && line < firstTask);
  const [first, last] = [intro[intro[0]?.kind === 'heading' ? 1 : 0], intro.findLast(({ kind }) => kind !== 'heading')];
  const sections = headings.flatMap(({ text, line }, index) => {
    if (line < firstTask || !CONTEXT_HEADING.test(text)) return [];
    const endLine = headings[index + 1]?.line ?? Infinity;
    return tasks.some((task) => task.line < endLine && line < task.endLine) ? [] : textOfLines(source, line, endLine);
  });
  const introEnd = Math.min(firstTask, headings.find(({ line }) => last && line > last.line)?.line ?? Infinity);
  return [...(first && last ? [textOfLines(source, first.line, introEnd)] : []), ...sections].join('\n\n');
}
