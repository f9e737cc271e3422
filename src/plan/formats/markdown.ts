import MarkdownIt from 'markdown-it';
import type { Source } from '../source.js';

type Token = ReturnType<typeof parser.parse>[number];

/** A list item has the text of the paragraph that opens it. A fence begins after its opening line. */
export interface Block {
  kind: 'heading' | 'paragraph' | 'item' | 'cell' | 'html' | 'indented' | 'unclosed-fence' | 'overrun-fence';
  text: string;
  line: number;
  /** The line after its last, nested blocks included. */
  endLine: number;
  /** Of a heading, from 1. */
  level?: number;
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

const KINDS: Partial<Record<string, Block['kind']>> = {
  'in heading_open': 'heading',
  'in paragraph_open': 'paragraph',
  'in td_open': 'cell',
  html_block: 'html',
  code_block: 'indented',
};

/** The blocks from the offset `from` on, in file order. A fence that is properly closed gives none. */
export function parseBlocks(source: Source, from = 0): Block[] {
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
  let row: Token['map'] = null;
  tokens.forEach((token, index) => {
    const { type, map, content } = token;
    if (type === 'list_item_open') blocks.push((item = { kind: 'item', text: '', ...linesOf(map), parent: item }));
    else if (type === 'list_item_close') item = item?.parent;
    else if (type === 'tr_open') row = map;
    else if (type === 'inline' && item && tokens[index - 2]?.type === 'list_item_open')
      Object.assign(item, { text: content, line: linesOf(map).line });
    else {
      const kind =
        type === 'fence' ? faultOf(token) : KINDS[type === 'inline' ? `in ${tokens[index - 1]?.type}` : type];
      if (!kind) return;
      const { line, endLine } = linesOf(map ?? row);
      const level = kind === 'heading' ? Number(tokens[index - 1]?.tag.slice(1)) : undefined;
      blocks.push({ kind, level, text: content, line: type === 'fence' ? line + 1 : line, endLine, parent: item });
    }
  });
  return blocks;
}

/** A fence that lacks its end runs on to the end of what holds it, or to the end of the next fence. */
function faultOf({ map, content, markup, info }: Token): Block['kind'] | undefined {
  const lines = content.replace(/\n$/, '').split('\n');
  if (map && map[1] - map[0] === lines.length + 1) return 'unclosed-fence';
  const opensAnother = lines.some((line) => line.startsWith(markup) && /\w/.test(line));
  return opensAnother && !/^(md|markdown)\b/i.test(info) ? 'overrun-fence' : undefined;
}
