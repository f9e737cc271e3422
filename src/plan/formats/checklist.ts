import { parse } from 'node:path';
import type { Draft, Reading } from '../assemble.js';
import type { PlanWarning } from '../unread-tasks.js';
import { limitTasks } from '../limits.js';
import { planError, type Source } from '../source.js';
import { ticksInPlace, type Edit } from '../ticks.js';
import type { Task } from '../types.js';
import { findNearCheckboxes } from './near-checkboxes.js';
import { contextOf, readTags, textOfLines } from './markdown-prose.js';
import { parseBlocks, findFrontMatter, type Block } from './markdown.js';

/** GFM's two boxes and those that people add, such as `[-]` and Kiro's `[ ]*`, also at the start of bold text. */
const BOX = /^(\*\*|__)?\[([^\S\n]*[-~/>!?xX✓✔✅]?\ufe0f?[^\S\n]*)\](?!:|(?<=^[*_].*)[*_]{2})(\\?\*(?=\s))?\s*(\S.*)/u;
/** `[x](url)` and `[x][1]`, but not a box that touches a tag, as in `[ ][US1] Log in` or `[ ](Optional) Log in`. */
const LINK = /^[*_]*\[[^\]]*\](?=[([])(?!\[P\]|(?<!\[\])(?:\[\p{L}[^\]]*\]|\([^)/.#:]+\)).*\S)/u;
const TICK = /[x✓✔✅]/iu;
/** `T001`, `1.2` or `3.`; or, since `UTF-8 support` has no id, `US-1` that is set off by a colon, bold or brackets. */
const ID =
  /^(?:\*\*|\[)(?<marked>[A-Z]+-?\d[\d.]*[a-z]?):?(?:\*\*|\]):?\s+|^(?<bare>T\d{3,}[a-z]?|\d+(?:\.\d+)+|\d+(?=[.)])|[A-Z]+-?\d[\d.]*(?=:))[.):]?\s+/;
const PARALLEL = /^((?:\[[^\]]*\]\s*)*?)\[P\]\s*|\s+\[P\]$/;
/** Meant as a task, but no list item to Markdown. */
const STRAY_BOX = /^[ \t]*(?:[-*+]|[•–] *|\p{Cc}\[[\d;]*m *[-*+] )\[[ xX]\]/mu;

interface Box {
  item: Block;
  /** The range between its brackets. */
  start: number;
  end: number;
  text: string;
  done: boolean;
  optional: boolean;
  /** How many headings came before it. */
  section: number;
  details: string[];
  parent?: Box;
  hasChildren: boolean;
  /** Some child will be run unasked, or it is optional itself. Otherwise its own work would never be done. */
  isCovered: boolean;
}

export function readChecklist(source: Source): Reading {
  const blocks = parseBlocks(source);
  blocks.forEach((block) => refuseStrayBox(source, block));
  const boxes = boxesOf(source, blocks);
  const leaves = boxes.filter((box) => !box.isCovered);
  const doubts = [...findNearCheckboxes(blocks, new Set(boxes.map(({ item }) => item))), ...parentsLeftOpen(boxes)];
  if (!leaves.length) {
    const lost = doubts.find(({ isLost }) => isLost);
    if (lost) throw planError(source.path, lost.line, lost.message);
    throw source.error(
      undefined,
      'no task list found. Write each task as "- [ ] Do this", or run `ralph-temporal plan convert` on this file.',
    );
  }
  limitTasks(source.path, leaves.length);
  const stages = stagesOf(leaves);
  return {
    format: 'markdown',
    name: nameOf(source, blocks),
    context: contextOf(
      source,
      blocks,
      boxes.map(({ item }) => item),
    ),
    drafts: leaves.map((box, index) => draftOf(source, box, stages?.[index])),
    doubts,
    recordPath: source.path,
    ticks: ticksInPlace(source, (index, tasks) => editsFor(leaves, index, tasks)),
  };
}

function nameOf(source: Source, blocks: Block[]): string {
  const firstLine = source.lineAt(findFrontMatter(source)?.after ?? 0);
  return blocks.find(({ kind, line }) => kind === 'heading' && line >= firstLine)?.text || parse(source.path).name;
}

function refuseStrayBox(source: Source, { kind, text, line }: Block): void {
  if (!['heading', 'paragraph', 'item'].includes(kind) || !STRAY_BOX.test(text)) return;
  const offset = text.split('\n').findIndex((each) => STRAY_BOX.test(each));
  throw planError(
    source.path,
    line + offset,
    'this box is not a list item. Begin its line with "- [ ]": a plain dash, a space, the box.',
  );
}

function boxesOf(source: Source, blocks: Block[]): Box[] {
  const boxes: Box[] = [];
  const boxAround = new Map<Block | undefined, Box | undefined>();
  let section = 0;
  for (const item of blocks) {
    if (item.kind === 'heading') section++;
    if (item.kind !== 'item') continue;
    const parent = boxAround.get(item.parent);
    const [, bold = '', mark = '', star, text] = BOX.exec(item.text) ?? [];
    if (!text || LINK.test(item.text)) {
      if (item.text) parent?.details.push(item.text);
      boxAround.set(item, parent);
      continue;
    }
    const start = source.text.indexOf('[', source.startOf(item.line)) + 1;
    const optional = Boolean(star ?? parent?.optional);
    const box = {
      item,
      start,
      end: start + mark.length,
      text: bold + text.trim(),
      done: TICK.test(mark),
      optional,
      section,
      details: [],
      parent,
      hasChildren: false,
      isCovered: false,
    };
    if (parent)
      Object.assign(parent, { hasChildren: true, isCovered: parent.isCovered || parent.optional || !optional });
    boxAround.set(item, box);
    boxes.push(box);
  }
  return boxes;
}

function parentsLeftOpen(boxes: Box[]): PlanWarning[] {
  const isDue = ({ done, optional }: Box): boolean => !done && !optional;
  const waiting = new Set(boxes.filter((box) => !box.isCovered && isDue(box)).flatMap(ancestorsOf));
  return boxes
    .filter((box) => box.isCovered && isDue(box) && !waiting.has(box))
    .map(({ item }) => ({
      line: item.line,
      message: 'this box is open, but is no task, as those under it are done. Tick it, or add a box for what is left.',
    }));
}

function labelOf({ text }: Box): { id?: string; title: string; parallel: boolean } {
  const id = ID.exec(text);
  const rest = text.slice(id?.[0].length);
  return {
    id: id?.groups?.marked ?? id?.groups?.bare,
    title: rest.replace(PARALLEL, '$1') || text,
    parallel: PARALLEL.test(rest),
  };
}

/** Neighbours marked `[P]` share a stage, unless a heading or a parent comes between them. */
function stagesOf(leaves: Box[]): number[] | undefined {
  const parallel = leaves.map((box) => labelOf(box).parallel);
  if (!parallel.includes(true)) return undefined;
  let stage = 0;
  return leaves.map(({ section, parent }, index) => {
    const before = leaves[index - 1];
    const joins = parallel[index] && parallel[index - 1] && before?.section === section && before.parent === parent;
    return joins ? stage : ++stage;
  });
}

function draftOf(source: Source, box: Box, stage: number | undefined): Draft {
  const { id, title } = labelOf(box);
  const { item, done, optional, details, hasChildren: isParent } = box;
  const wording = isParent
    ? [box.text, ...details].join('\n')
    : source.text.slice(box.end + 1, source.startOf(item.endLine));
  const text = isParent
    ? details.map((detail) => `- ${detail}`).join('\n')
    : textOfLines(source, item.line + 1, item.endLine);
  return {
    ...readTags(box.text),
    text,
    id,
    title,
    stage,
    done,
    optional,
    isParent,
    wording,
    criteria: details,
    file: source.path,
    line: item.line,
  };
}

const ancestorsOf = ({ parent }: Box): Box[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

/** A parent is ticked with its last child. Optional children do not hold it open, unless it has no others. */
function editsFor(leaves: Box[], index: number, tasks: Task[]): Edit[] {
  const leaf = leaves[index] as Box;
  const finished = ancestorsOf(leaf).filter(({ done, item }) => {
    const children = tasks.filter(({ line }) => item.line <= line && line < item.endLine);
    const required = children.filter((task) => !task.optional);
    const awaited = required.length ? required : children;
    return !done && awaited.includes(tasks[index] as Task) && awaited.every((task) => task.done);
  });
  return [leaf, ...finished].map(({ start, end }) => ({ start, end, text: 'x' }));
}
