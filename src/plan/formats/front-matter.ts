import type { Source } from '../source.js';

/** Where the front matter ends: before its closing line, and after it. */
export function findFrontMatter({ text }: Source): { end: number; after: number } | undefined {
  const match = /^((?:[ \t]*[\r\n])*---[ \t]*[\r\n]+[^]*?[\r\n])---[ \t]*(?![^\r\n])/.exec(text);
  return match?.[1] ? { end: match[1].length, after: match[0].length } : undefined;
}
