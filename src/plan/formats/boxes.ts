import { planError, type Source } from '../source.js';
import type { Edit } from '../ticks.js';
import type { Block } from './markdown.js';

/** GFM's two boxes and those that people add, such as `[-]` and Kiro's `[ ]*`, also at the start of bold text. */
const BOX = /^(\*\*|__)?\[([^\S\n]*[-~/>!?xX✓✔✅]?\ufe0f?[^\S\n]*)\](?!:|(?<=^[*_].*)[*_]{2})(\\?\*(?=\s))?\s*(\S.*)/u;
/** `[x](url)` and `[x][1]`, but not a box that touches a tag, as in `[ ][US1] Log in` or `[ ](Optional) Log in`. */
const LINK = /^[*_]*\[[^\]]*\](?=[([])(?!\[P\]|(?<!\[\])(?:\[\p{L}[^\]]*\]|\([^)/.#:]+\)).*\S)/u;
const TICK = /[x✓✔✅]/iu;
/** Meant as a task, but no list item to Markdown. */
const STRAY_BOX = /^[ \t]*(?:[-*+]|[•–] *|\p{Cc}\[[\d;]*m *[-*+] )\[[ xX]\]/mu;

export interface Box {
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
  /** Its children stand for it, so it is no task itself. A required box with only optional children is not covered. */
  isCovered: boolean;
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

/** `isOptional` tells whether a line lies in an optional section. */
export function findBoxes(source: Source, blocks: Block[], isOptional: (line: number) => boolean): Box[] {
  blocks.forEach((block) => refuseStrayBox(source, block));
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
    const optional = Boolean(star ?? parent?.optional) || isOptional(item.line);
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

export const tickBox = ({ start, end }: Box): Edit => ({ start, end, text: 'x' });
