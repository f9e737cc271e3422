// Reads the shape of code by its brackets and indentation, which needs no parser for each language.
import type { TestLanguage } from './languages.js';

export interface CodeSpan {
  start: number;
  end: number;
}

export const isInSpan = ({ start, end }: CodeSpan, index: number): boolean => start <= index && index < end;

/** Blanks comments and the contents of strings. It keeps every position, so that the original can be read there. */
export const blankNoise = (text: string, { noise }: TestLanguage): string =>
  text.replace(noise, (match: string, comment: string | undefined) =>
    comment ? match.replace(/./g, ' ') : `${match[0]}${' '.repeat(match.length - 2)}${match.at(-1)}`,
  );

const DECORATOR = /^(@(?!test )|#\[|\[[A-Z])/;

/** The statement on the line at `index`, with all that is indented under it. A decorator takes in what it decorates. */
export function findBlock(code: string, index: number): CodeSpan {
  const start = code.lastIndexOf('\n', index) + 1;
  const lines = /^([ \t]*)(\S.*)/gm;
  lines.lastIndex = start;
  const [, indent = '', head = ''] = lines.exec(code) ?? [];
  let isDecorating = DECORATOR.test(head) && !/[{};]\s*$/.test(head);
  for (let line; (line = lines.exec(code));) {
    const [, depth = '', text = ''] = line;
    if (depth.length > indent.length || (depth === indent && /^[)\]{}]/.test(text))) continue;
    if (!isDecorating) return { start, end: line.index };
    isDecorating = DECORATOR.test(text);
  }
  return { start, end: code.length };
}

/** From `start` to the first of `stops` outside brackets, or to the bracket that closes around it. */
export function findEnd(code: string, start: number, stops = ''): number {
  let depth = 0;
  for (let index = start; index < code.length; index++) {
    const char = code.charAt(index);
    if ('([{'.includes(char)) depth++;
    else if (')]}'.includes(char) && --depth < 0) return index;
    else if (depth === 0 && stops.includes(char) && !(char === '\n' && goesOn(code, index))) return index;
  }
  return code.length;
}

/** Whether a statement continues after the line break at `index`. */
const goesOn = (code: string, index: number): boolean =>
  /^\s*\./.test(code.slice(index, index + 200)) || /[=&|+\\]$/.test(code.charAt(index - 1));
