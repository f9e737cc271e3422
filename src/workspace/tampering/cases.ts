// Finds test cases by their heads and by indentation, which needs no parser for each language.
import { basename } from 'node:path';
import { findTestLanguage, type TestLanguage } from './languages.js';

export interface TestCase {
  path: string;
  /** Undefined when a file has no cases that we recognise, and so counts as one. */
  name?: string;
  /** What follows the name, less comments and the contents of strings. */
  code: string;
  words: Set<string>;
  /** How many markers keep it from running or from failing. */
  skips: number;
  /** Whether runners find its file by name, and not merely by folder. */
  isCollected: boolean;
}

interface Span {
  start: number;
  end: number;
}

const holds = ({ start, end }: Span, index: number): boolean => start <= index && index < end;

/** Keeps every position, so that names can be read from the original. */
const blankNoise = (text: string, { noise }: TestLanguage): string =>
  text.replace(noise, (match: string, comment: string | undefined) =>
    comment ? match.replace(/./g, ' ') : `${match[0]}${' '.repeat(match.length - 2)}${match.at(-1)}`,
  );

const DECORATOR = /^(@(?!test )|#\[|\[[A-Z])/;

/** The statement on the line at `index`, with all that is indented under it. A decorator takes in what it decorates. */
function findBlock(code: string, index: number): Span {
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

/** For each marker, the cases that it keeps from running. */
function skippedBy(code: string, dialect: TestLanguage, cases: Span[]): Span[][] {
  return [...code.matchAll(dialect.skip)].map(({ 0: marker, index }) => {
    const block = findBlock(code, index);
    const below = cases.filter(({ start }) => holds(block, start));
    const around = cases.filter((span) => holds(span, index)).slice(-1);
    const marked = below.length ? below : around;
    if (/only$|^f(it|describe)/.test(marker)) return cases.filter((span) => !marked.includes(span));
    if (marked.length) return marked;
    // An attribute on other code skips nothing. A call in a set-up function or at the top skips everything.
    return marker.startsWith('#[') ? [] : cases;
  });
}

export const ASSERTION = /assert|expect|\bshould|\braises\b|\bthrow|\bpanic|\brequire\.|\bt\.[A-Za-z]+\(/i;

export function findTestCases(path: string, text: string | undefined): TestCase[] {
  const dialect = findTestLanguage(path);
  if (!dialect || text === undefined) return [];
  const code = blankNoise(text, dialect);
  const isCollected = dialect.isCollected(basename(path));
  const found: (Span & { name?: string; from: number })[] = [...code.matchAll(dialect.case)].map((match) => {
    const [start = 0, from = 0] = match.indices?.groups?.name ?? [];
    const block = findBlock(code, match.index);
    return { ...block, end: Math.max(block.end, findBlock(code, start).end), name: text.slice(start, from), from };
  });
  // In a folder of tests, a file that exports something is a helper.
  const isRun = isCollected ? !path.endsWith('.rs') : !/\bexports?\b/.test(code);
  const isScript = isRun && (ASSERTION.test(code) || /\.(ba)?sh$/.test(path));
  if (!found.length && isScript) found.push({ start: 0, from: 0, end: code.length });
  const skipped = skippedBy(code, dialect, found);
  return found.map((span) => ({
    path,
    name: span.name,
    code: code.slice(span.from, span.end),
    words: new Set(code.slice(span.from, span.end).match(/[A-Za-z_]\w*/g)),
    skips: skipped.filter((spans) => spans.includes(span)).length,
    isCollected,
  }));
}
