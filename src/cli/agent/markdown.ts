import { Markdown, type MarkdownTheme } from '@earendil-works/pi-tui';
import { colors, safe } from '../render/output.js';

const { bold, cyan, dim, italic, strikethrough, underline, yellow } = colors;
const THEME: MarkdownTheme = {
  bold,
  italic,
  strikethrough,
  underline,
  heading: cyan,
  link: cyan,
  linkUrl: dim,
  listBullet: cyan,
  hr: dim,
  quote: italic,
  quoteBorder: dim,
  code: yellow,
  codeBlock: yellow,
  codeBlockBorder: dim,
};

export const renderMarkdown = (text: string, width: number): string[] =>
  new Markdown(safe(text).trim(), 0, 0, THEME).render(width).map((line) => line.trimEnd());

/** How much of a text that is still arriving can be rendered: up to the last paragraph that begins outside a fence. */
export function lengthOfWholeBlocks(text: string): number {
  let length = 0;
  let isFenced = false;
  for (const { 0: mark, index } of text.matchAll(/^ *(```|~~~)|\n\n(?=\S)/gm)) {
    if (mark.trim()) isFenced = !isFenced;
    else if (!isFenced) length = index + mark.length;
  }
  return length;
}
