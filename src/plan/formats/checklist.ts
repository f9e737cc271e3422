import { parse } from 'node:path';
import type { Draft, ParsedPlan } from '../assemble.js';
import { limitTasks } from '../limits.js';
import { planError, type Source } from '../source.js';
import { applyEdits, ticksInPlace, type Edit } from '../ticks.js';
import type { ReadingRules } from '../types.js';
import type { PlanWarning } from '../unread-tasks.js';
import { findBoxes, tickBox, type Box } from './boxes.js';
import { findFrontMatter } from './front-matter.js';
import { dependenciesLine, withDeclaredOrder } from './heading-dependencies.js';
import { findHeadingTasks, type HeadingTask } from './heading-tasks.js';
import { contextOf, readTags, textOfLines } from './markdown-prose.js';
import { parseBlocks, type Block } from './markdown.js';
import { findNearCheckboxes } from './near-checkboxes.js';
import { findSections, holdsLine, isAboutChecking, optionalSections } from './sections.js';

/** `T001`, `1.2` or `3.`; or, since `UTF-8 support` has no id, `US-1` that is set off by a colon, bold or brackets. */
const ID =
  /^(?:\*\*|\[)(?<marked>[A-Z]+-?\d[\d.]*[a-z]?):?(?:\*\*|\]):?\s+|^(?<bare>T\d{3,}[a-z]?|\d+(?:\.\d+)+|\d+(?=[.)])|[A-Z]+-?\d[\d.]*(?=:))[.):]?\s+/;
const PARALLEL = /^((?:\[[^\]]*\]\s*)*?)\[P\]\s*|\s+\[P\]$/;
const NOT_TASKS =
  'the boxes in this section are not run, since the tasks are the headings. To run them, give them a heading like "Task 9: Verify".';

/** A box that is a task, or a heading that is one. */
interface Entry {
  draft: Draft;
  box?: Box;
  heading?: HeadingTask;
}

export function readChecklist(source: Source, { version }: ReadingRules): ParsedPlan {
  const blocks = parseBlocks(source);
  const sections = version > 1 ? findSections(blocks) : [];
  const optional = optionalSections(sections, blocks);
  const isOptional = (line: number): boolean => optional.some((section) => holdsLine(section, line));
  const boxes = findBoxes(source, blocks, isOptional);
  const headings = findHeadingTasks(source, sections, blocks, boxes, isOptional);

  const steps = new Set(headings.flatMap((heading) => heading.steps));
  const checking = headings.length
    ? sections
        .filter(isAboutChecking)
        .filter((section) => !headings.some(({ draft }) => holdsLine(section, draft.line)))
    : [];
  const others = boxes.filter((box) => !steps.has(box));
  const standalone = others.filter(({ item }) => !checking.some((section) => holdsLine(section, item.line)));
  const leaves = standalone.filter((box) => !box.isCovered);
  const stages = headings.length ? undefined : stagesOf(leaves);
  const entries: Entry[] = [
    ...headings.map((heading) => ({ heading, draft: heading.draft })),
    ...leaves.map((box, index) => ({ box, draft: draftOf(source, box, stages?.[index]) })),
  ].sort((a, b) => a.draft.line - b.draft.line);

  const doubts = [
    ...findNearCheckboxes(blocks, new Set(boxes.map(({ item }) => item))),
    ...parentsLeftOpen(standalone),
    ...checking
      .filter((section) => others.some(({ item, done }) => !done && holdsLine(section, item.line)))
      .map(({ line }) => ({ line, message: NOT_TASKS })),
  ];
  if (!entries.length) throw noTasksError(source, doubts);
  limitTasks(source.path, entries.length);
  return {
    format: 'markdown',
    name: nameOf(source, blocks, entries),
    context: contextOf(
      source,
      blocks,
      entries.map(({ box, heading }) => box?.item ?? (heading as HeadingTask).lines),
    ),
    drafts: leaves.length ? entries.map(({ draft }) => draft) : withDeclaredOrder(headings),
    doubts,
    ticks: ticksInPlace(source, (index, tasks) => {
      const { box, heading } = entries[index] as Entry;
      if (!box) return (heading as HeadingTask).tick;
      return tickWithParents(
        box,
        leaves,
        new Set(entries.filter((_, at) => tasks[at]?.done).map((entry) => entry.box)),
      );
    }),
    writeDependencies: leaves.length
      ? undefined
      : (needs) =>
          new Map([
            [
              source.path,
              applyEdits(
                source,
                needs.map(([index, needed]) => dependenciesLine(source, headings, index, needed)),
              ),
            ],
          ]),
  };
}

function noTasksError(source: Source, doubts: PlanWarning[]): Error {
  const lost = doubts.find(({ isLost }) => isLost);
  if (lost) return planError(source.path, lost.line, lost.message);
  return source.error(
    undefined,
    'no task list found. Write each task as "- [ ] Do this", or run `ralph-temporal plan convert` on this file.',
  );
}

function nameOf(source: Source, blocks: Block[], [first]: Entry[]): string {
  const firstLine = source.lineAt(findFrontMatter(source)?.after ?? 0);
  const title = blocks.find(({ kind, line }) => kind === 'heading' && line >= firstLine);
  return (title?.line !== first?.draft.line && title?.text) || parse(source.path).name;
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
function tickWithParents(leaf: Box, leaves: Box[], done: Set<Box | undefined>): Edit[] {
  const finished = ancestorsOf(leaf).filter((parent) => {
    const children = leaves.filter(({ item }) => holdsLine(parent.item, item.line));
    const required = children.filter((child) => !child.optional);
    const awaited = required.length ? required : children;
    return !parent.done && awaited.includes(leaf) && awaited.every((child) => done.has(child));
  });
  return [leaf, ...finished].map(tickBox);
}
