import MarkdownIt from 'markdown-it';
import type { Source } from '../source.js';

/** A heading, a paragraph, or a list item with the paragraph that opens it. */
export interface Block {
  kind: 'heading' | 'paragraph' | 'item';
  text: string;
  line: number;
  /** The line after its last, nested blocks included. */
  endLine: number;
  /** The list item that holds it. */
  parent?: Block;
}

// Only the block structure matters here, and it takes a fraction of the time.
const parser = new MarkdownIt({ html: true }).disable([
  'inline',
  'linkify',
  'replacements',
  'smartquotes',
  'text_join',
  'reference',
]);

/** Where the front matter ends: before its closing line, and after it. */
export function frontMatterOf({ text }: Source): { end: number; after: number } | undefined {
  const match = /^(---[ \t]*[\r\n]+[^]*?[\r\n])---[ \t]*(?![^\r\n])/.exec(text);
  return match?.[1] ? { end: match[1].length, after: match[0].length } : undefined;
}

/** The blocks from the offset `from` on, in file order. Code and HTML comments give none. */
export function blocksOf(source: Source, from = 0): Block[] {
  const tokens = parser.parse(source.spaced.slice(from), {});
  const firstLine = source.lineAt(from);
  const linesOf = (map: number[] | null = null): Pick<Block, 'line' | 'endLine'> => ({
    line: firstLine + (map?.[0] ?? 0),
    endLine: firstLine + (map?.[1] ?? 0),
  });
  const fences = tokens.filter(({ type }) => type === 'fence').map(({ map }) => linesOf(map));
  source.refuseConflicts((line) => fences.some((fence) => fence.line < line && line < fence.endLine));

  const blocks: Block[] = [];
  let item: Block | undefined;
  tokens.forEach(({ type, map, content }, index) => {
    if (type === 'list_item_open') blocks.push((item = { kind: 'item', text: '', ...linesOf(map), parent: item }));
    else if (type === 'list_item_close') item = item?.parent;
    else if (type !== 'inline' || !map) return;
    else if (item && tokens[index - 2]?.type === 'list_item_open')
      Object.assign(item, { text: content, line: linesOf(map).line });
    else {
      const kind = tokens[index - 1]?.type === 'heading_open' ? 'heading' : 'paragraph';
      blocks.push({ kind, text: content, ...linesOf(map), parent: item });
    }
  });
  return blocks;
}
