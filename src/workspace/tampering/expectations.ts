// What a test file expects: its assertions, the values that it names as expected, and the rows of its tables.
import { findBlock, findEnd, isInSpan, type CodeSpan } from './code.js';
import type { TestLanguage } from './languages.js';

export interface Expectation {
  /** The same however the code is formatted or commented. */
  key: string;
  index: number;
  /** Its failure is caught and goes no further. */
  isSwallowed: boolean;
}

const ASSERTION =
  /(?<![\w$])(?:(?:debug_)?assert\w*|Assert\w*|XCTAssert\w*|expect(?:TypeOf)?(?=[.(<])|(?:strict|deep|deepStrict)Equal(?=\()|(?:require|t)\.(?!Run|Log|Help|Clean|Parallel|Temp|Set|Error|Fatal|Skip|test|mock|resolve|main|cache)\w+(?=\()|raises(?=\()|(?<=\.)should\b)(?! *(?:[=,}:]|from\b))/g;
// As in Go, where an assertion is an `if` around a call that fails the test.
const CONDITION = /\bif\b(?=[^\n]*(?:\{\s*|\) *|:\s*)(?:t\.(?:Error|Fatal|Fail)|throw\b|raise\b|panic\b))/g;
const NAMED_VALUE = /\b(?:expected|want)\w*(?: *: *[\w<>[\]]+(?= =))? *(?::=|[:=](?!=))\s*/gi;
const TABLE = /\.each(?:<.*>)?\(\s*\[|\bparametrize\([^[]*\[|\[\]struct *\{[^{}]*\}\{|\b\w*cases\w* *= *\[/gi;
const FAILS_AGAIN = /assert|expect|\b(throw|raise|fail|reject|done\(\w)/i;

const findAll = (code: string, pattern: RegExp): { start: number; after: number }[] =>
  [...code.matchAll(pattern)].map(({ 0: match, index }) => ({ start: index, after: index + match.length }));

function findRows(code: string, start: number): CodeSpan[] {
  const rows: CodeSpan[] = [];
  for (let from = start, end; code[from - 1] === ',' || from === start; from = end + 1) {
    end = findEnd(code, from, ',');
    const row = code.slice(from, end);
    // A row that names its expected value may change in its other fields.
    if (row.trim() && row.search(NAMED_VALUE) < 0) rows.push({ start: from, end });
  }
  return rows;
}

/** The parts of the code from which a failed assertion does not get out. */
function findSwallowers(code: string): CodeSpan[] {
  const braced = findAll(code, /\btry\s*\{/g).flatMap(({ start, after }) => {
    const end = findEnd(code, after);
    const handler = /^\}\s*catch\b[^{]*\{/.exec(code.slice(end, end + 200))?.[0];
    const from = end + (handler?.length ?? 0);
    return handler && !FAILS_AGAIN.test(code.slice(from, findEnd(code, from))) ? { start, end } : [];
  });
  const indented = findAll(code, /\btry:/g).flatMap(({ start }) => {
    const block = findBlock(code, start);
    const handler = code.slice(block.end, findBlock(code, block.end).end);
    const body = /^\s*except(?::|.*(?:AssertionError|Exception)\b.*?:)([^]*)/.exec(handler)?.[1];
    return body !== undefined && !FAILS_AGAIN.test(body) ? block : [];
  });
  const chained = findAll(code, /\.catch\(/g).flatMap(({ start, after }) =>
    FAILS_AGAIN.test(code.slice(after, findEnd(code, after))) ? [] : { start: findChainStart(code, start), end: start },
  );
  const suppressed = findAll(code, /\bwith .*\bsuppress\(|\blet _ = .*catch_unwind\(/g).map(({ start }) =>
    findBlock(code, start),
  );
  return [...braced, ...indented, ...chained, ...suppressed];
}

/** Where the chain of calls that ends at `end` begins. */
function findChainStart(code: string, end: number): number {
  let depth = 0;
  let index = code.slice(0, end).trimEnd().length - 1;
  for (; index >= 0; index--) {
    const char = code.charAt(index);
    if (')]}'.includes(char)) depth++;
    else if ('([{'.includes(char) && --depth < 0) break;
    else if (depth === 0 && ';\n'.includes(char) && !/^\s*\./.test(code.slice(index + 1, end + 1))) break;
  }
  return index + 1;
}

/** `code` is `text` with its comments and strings blanked. */
export function findExpectations(text: string, code: string, { noise }: TestLanguage): Expectation[] {
  const statement = (start: number): CodeSpan => ({ start, end: findEnd(code, start, ';\n') });
  const spans = [
    ...findAll(code, ASSERTION).map(({ start }) => statement(start)),
    ...findAll(code, CONDITION)
      .map(({ start }) => ({
        start,
        end: start + code.slice(start).search(/ *(\{ *)?(\n|t\.(Error|Fa)|throw\b|raise\b)/),
      }))
      // A check that the set-up went well expects nothing of the code under test.
      .filter(({ start, end }) => !/\berr != nil$/.test(code.slice(start, end))),
    ...findAll(code, NAMED_VALUE).map(({ after }) => ({ start: after, end: findEnd(code, after, ',;\n') })),
    ...findAll(code, TABLE).flatMap(({ after }) => findRows(code, after)),
  ];
  const swallowers = findSwallowers(code);
  const toKey = ({ start, end }: CodeSpan): string => {
    const strings: string[] = [];
    const shape = text.slice(start, end).replace(noise, (match: string, comment: string | undefined) => {
      if (!comment)
        strings.push(
          match
            .slice(1, -1)
            .replace(/\\(['"])/g, '$1')
            .replace(/\n\s*/g, '\n'),
        );
      return comment ? '' : '"';
    });
    return [shape.replace(/[\s;]+/g, '').replace(/,(?=[)\]}])|(?<=[\w)\]])!(?=[.[)])|\?(?=\.)/g, ''), ...strings].join(
      '\0',
    );
  };
  return spans.map((span) => ({
    key: toKey(span),
    index: span.start,
    isSwallowed: swallowers.some((swallower) => isInSpan(swallower, span.start)),
  }));
}
