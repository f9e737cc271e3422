// Plans in which a heading such as `### Task 1: Store tags` is the task, and the boxes under it are its steps.
import type { Draft } from '../assemble.js';
import type { Source } from '../source.js';
import type { Edit } from '../ticks.js';
import { tickBox, type Box } from './boxes.js';
import { readTags, textOfLines } from './markdown-prose.js';
import type { Block } from './markdown.js';
import { holdsLine, isAboutChecking, type LineRange, type HeadingSection } from './sections.js';

const NUMBER = /\d+(?:\.\d+)*[a-z]?/.source;
const TASK_HEADING = new RegExp(
  `^(?:(?<word>task|iteration|(?:user )?story) #?(?<number>[A-Z]{0,3}-?${NUMBER})|(?<code>(?:US|TASK|STORY|T)-?${NUMBER}))(?:: *| *[.)–—-] +|(?<unmarked> +)|$)(?<title>.*)`,
  'is',
);
/** Spec Kit numbers its boxes like this, and they are the tasks under whatever heading. */
const NUMBERED_BOX = /^\W*T\d{3,}\b/;
const SAYS_DONE = /✅|[([](?:done|completed?)[)\]]\s*$/i;
/** What a tick adds to a task that has no box. */
const DONE_LINE = '- [x] Done';

export interface HeadingTask {
  draft: Draft & { id: string; text: string };
  /** As other tasks name it: `Task 2`, or `US-002`. */
  label: string;
  heading: Block;
  lines: LineRange;
  /** The blocks in it, after the heading. */
  blocks: Block[];
  steps: Box[];
  tick: Edit[];
}

/** None where the boxes are all outside such headings, which then only talk about the tasks. */
export function findHeadingTasks(
  source: Source,
  sections: HeadingSection[],
  blocks: Block[],
  boxes: Box[],
  isOptional: (line: number) => boolean,
): HeadingTask[] {
  const worded = sections.filter(({ title }) => TASK_HEADING.test(title));
  const named = worded.length ? worded : findNumberedTasks(sections, boxes);
  const tasks = named.flatMap((section, index) => {
    const lines = { line: section.line, endLine: Math.min(section.endLine, named[index + 1]?.line ?? Infinity) };
    const steps = boxes.filter(({ item }) => holdsLine(lines, item.line));
    const isOnlyAGroup = lines.endLine < section.endLine && !steps.length;
    // A file that is titled `# Task 12: …` is about one piece of work, and lists its tasks.
    const isTitle = named.length === 1 && section === sections[0] && section.heading.level === 1;
    const isOnlyTalk = !steps.length && TASK_HEADING.exec(section.title)?.groups?.unmarked;
    if (isOnlyAGroup || isOnlyTalk || isTitle || steps.some(({ text }) => NUMBERED_BOX.test(text))) return [];
    const inside = blocks.filter(({ line }) => line > lines.line && line < lines.endLine);
    return readTask(source, section, { lines, steps, blocks: inside }, isOptional(section.line));
  });
  const checking = sections.filter(isAboutChecking);
  const hasOtherWork = boxes.some(({ item }) => !checking.some((section) => holdsLine(section, item.line)));
  return !hasOtherWork || tasks.some(({ steps }) => steps.length) ? tasks : [];
}

/** `### 1. Store tags` under `## Tasks`, unless the boxes have numbers of their own, as OpenSpec's do. */
function findNumberedTasks(sections: HeadingSection[], boxes: Box[]): HeadingSection[] {
  const list = sections.find(
    ({ title, heading }) => heading.level === 2 && /^(implementation )?(tasks|steps)$/i.test(title),
  );
  if (!list || boxes.some(({ text }) => /^\W*\d/.test(text))) return [];
  return sections
    .filter(({ line, title }) => holdsLine(list, line) && /^\d+\. /.test(title))
    .map((section) => ({ ...section, title: `Task ${section.title}` }));
}

function readTask(
  source: Source,
  { heading, title: name }: HeadingSection,
  parts: Pick<HeadingTask, 'lines' | 'steps' | 'blocks'>,
  optional: boolean,
): HeadingTask {
  const { lines, steps } = parts;
  const { word, number, code = '', title } = TASK_HEADING.exec(name)?.groups ?? {};
  const required = steps.filter((step) => !step.optional);
  const awaited = required.length ? required : steps;
  const text = textOfLines(source, heading.endLine, lines.endLine);
  const draft = {
    ...readTags(name),
    id: number ?? code,
    title: title?.trim() || name,
    file: source.path,
    line: lines.line,
    done: steps.length ? awaited.every((step) => step.done) : SAYS_DONE.test(heading.text),
    optional,
    text,
    criteria: steps.map((step) => step.text),
    wording: `${name}\n${withoutTicks(source, heading.endLine, parts)}`,
  };
  const tick = steps.length
    ? awaited.filter((step) => !step.done).map(tickBox)
    : [lineUnder(source, heading, DONE_LINE)];
  return { ...parts, draft, heading, label: word ? `${word} ${number}` : code, tick };
}

function withoutTicks(source: Source, line: number, { lines, steps }: Pick<HeadingTask, 'lines' | 'steps'>): string {
  const starts = [source.startOf(line), ...steps.map(({ end }) => end)];
  const ends = [...steps.map(({ start }) => start), source.startOf(lines.endLine)];
  const text = starts.map((start, index) => source.text.slice(start, ends[index])).join('');
  return text.replace(/^- \[\] Done\r?$/m, '');
}

/** Adds a line under a heading, with blank lines that keep it apart from what follows. */
export function lineUnder(source: Source, { endLine }: Block, line: string): Edit {
  const { eol, text } = source;
  const lastLine = source.startOf(endLine - 1);
  const at = lastLine + text.slice(lastLine).search(/[\r\n]|$/);
  const isFollowed = text.slice(source.startOf(endLine), source.startOf(endLine + 1)).trim();
  return { start: at, end: at, text: eol + eol + line + (isFollowed ? eol : '') };
}
