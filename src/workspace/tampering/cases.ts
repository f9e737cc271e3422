// Finds test cases by their heads and by indentation, which needs no parser for each language.
import { basename } from 'node:path';
import { blankNoise, findBlock, isInSpan, type CodeSpan } from './code.js';
import { findExpectations, type Expectation } from './expectations.js';
import { findTestLanguage, type TestLanguage } from './languages.js';

export interface TestCase {
  path: string;
  /** Undefined when a file has no cases that we recognise, and so counts as one. */
  name?: string;
  /** What follows the name, less comments and the contents of strings. */
  code: string;
  words: Set<string>;
  expectations: Expectation[];
  /** How many markers keep it from running or from failing. */
  skips: number;
  /** Whether runners find its file by name, and not merely by folder. */
  isCollected: boolean;
}

/** For each marker, the cases that it keeps from running. */
function skippedBy(code: string, dialect: TestLanguage, cases: CodeSpan[]): CodeSpan[][] {
  return [...code.matchAll(dialect.skip)].map(({ 0: marker, index }) => {
    const block = findBlock(code, index);
    const below = cases.filter(({ start }) => isInSpan(block, start));
    const around = cases.filter((span) => isInSpan(span, index)).slice(-1);
    const marked = below.length ? below : around;
    if (/only$|^f(it|describe)/.test(marker)) return cases.filter((span) => !marked.includes(span));
    if (marked.length) return marked;
    // An attribute on other code skips nothing. A call in a set-up function or at the top skips everything.
    return marker.startsWith('#[') ? [] : cases;
  });
}

export const ASSERTION = /assert|expect|\bshould|\braises\b|\bthrow|\bpanic|\brequire\.|\bt\.[A-Za-z]+\(/i;

export interface TestFile {
  path: string;
  cases: TestCase[];
  /** Those outside every case: in helpers, constants and decorators. */
  expectations: Expectation[];
}

export const findTestCases = (path: string, text: string | undefined): TestCase[] => readTestFile(path, text).cases;

export function readTestFile(path: string, text: string | undefined): TestFile {
  const dialect = findTestLanguage(path);
  if (!dialect || text === undefined) return { path, cases: [], expectations: [] };
  const code = blankNoise(text, dialect);
  const isCollected = dialect.isCollected(basename(path));
  const found: (CodeSpan & { name?: string; from: number })[] = [...code.matchAll(dialect.case)].map((match) => {
    const [start = 0, from = 0] = match.indices?.groups?.name ?? [];
    const block = findBlock(code, match.index);
    return { ...block, end: Math.max(block.end, findBlock(code, start).end), name: text.slice(start, from), from };
  });
  // In a folder of tests, a file that exports something is a helper.
  const isRun = isCollected ? !path.endsWith('.rs') : !/\bexports?\b/.test(code);
  const isScript = isRun && (ASSERTION.test(code) || /\.(ba)?sh$/.test(path));
  if (!found.length && isScript) found.push({ start: 0, from: 0, end: code.length });
  const skipped = skippedBy(code, dialect, found);
  const expectations = findExpectations(text, code, dialect);
  const cases = found.map((span) => ({
    path,
    name: span.name,
    code: code.slice(span.from, span.end),
    words: new Set(code.slice(span.from, span.end).match(/[A-Za-z_]\w*/g)),
    expectations: expectations.filter(({ index }) => isInSpan(span, index)),
    skips: skipped.filter((spans) => spans.includes(span)).length,
    isCollected,
  }));
  // In Rust, what lies outside the cases is the product's own code.
  const shared = path.endsWith('.rs')
    ? []
    : expectations.filter(({ index }) => !found.some((span) => isInSpan(span, index)));
  return { path, cases, expectations: shared };
}
