// The fixtures are what the real tools printed for small projects in a folder `/lane`.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { subtract } from '../../../../src/lib/lists.js';
import { readFailures } from '../../../../src/workspace/checks/failures/read.js';

const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}.txt`, import.meta.url), 'utf8');
const read = (output: string, steps?: string[]) => readFailures(output, '/lane', steps);
const idsOf = (output: string, steps?: string[]) => read(output, steps).failures.map(({ id }) => id);

const NODE = [
  'test/add.test.js › needs a browser',
  'test/add.test.js › cart › total › sums # items',
  'test/add.test.js › parent › child',
  'test/load.test.js',
];
const ADD = ['add.test.js › needs a browser', 'add.test.js › cart › total › sums'];
const VITEST = [...ADD, 'add.test.js › again', 'load.test.js'];
const GO = ['shop/cart › TestBrowser', 'shop/cart › TestTotal/two_items'];
const NOT_A_NUMBER = "src/a.ts: TS2322: Type 'string' is not assignable to type 'number'.";
const TSC = [NOT_A_NUMBER, NOT_A_NUMBER, expect.stringContaining("TS2322: Type '(a: number) => void'")];
const RUFF = [
  'a.py: I001 Import block is un-sorted or un-formatted',
  'a.py: F401 `os` imported but unused',
  'a.py: F401 `sys` imported but unused',
  'a.py: F821 Undefined name `b`',
  'a.py: F821 Undefined name `b`',
];
const UNDEFINED = "src/a.js: 'missing' is not defined no-undef";
const inPackages = (prefix: string) =>
  ['api', 'web'].map((name) => `[${prefix}${name}] packages/${name}/a.test.js › starts`);

test.each<[string, number | undefined, unknown[]]>([
  ['node20-tap', 2, NODE],
  ['node20-spec', 2, NODE],
  ['node26-tap', 2, NODE],
  ['node26-spec', 2, NODE],
  ['make', 2, NODE.slice(0, 3)],
  ['jest', 4, [...ADD, 'load.test.js › Test suite failed to run']],
  ['vitest3', 2, VITEST],
  ['vitest4', 3, [...VITEST, 'Unhandled Rejection: Error: late']],
  ['mocha', 2, ['needs a browser', 'cart › total › sums']],
  ['mocha-hook', 0, ['db › "before all" hook for "reads"']],
  [
    'pytest',
    2,
    [
      'test_add.py::test_browser',
      'test_add.py::TestCart::test_total[a - b]',
      'test_load.py',
      'test_add.py::test_reads',
    ],
  ],
  [
    'unittest',
    1,
    [
      'test_browser (test_add.Cart.test_browser)',
      'test_load (unittest.loader._FailedTest.test_load)',
      'test_total (test_add.Cart.test_total)',
    ],
  ],
  ['go', undefined, GO],
  ['go-verbose', 2, GO],
  ['go-broken', undefined, [...GO, 'shop/broken [build failed]', 'broken/a.go: undefined: missing']],
  ['go-vet', undefined, ['vet/a.go: fmt.Printf format %d has arg "a" of wrong type string']],
  ['cargo', 1, ['shop › src/lib.rs › tests::browser', 'cart › tests/cart.rs › total']],
  ['tsc', undefined, TSC],
  ['tsc-pretty', undefined, TSC],
  ['eslint', undefined, ['bad/b.js: Parsing error: Unexpected token', UNDEFINED, UNDEFINED]],
  ['ruff', undefined, RUFF],
  ['ruff-concise', undefined, RUFF],
  ['ruff-format', undefined, ['test_add.py', 'a.py'].map((file) => `${file}: unformatted: File would be reformatted`)],
  [
    'mypy',
    undefined,
    ['name-defined', 'name-defined', 'return-value'].map((code) => expect.stringMatching(`^a.py: error: .*${code}`)),
  ],
  [
    'biome',
    undefined,
    [expect.stringMatching('^src/a.js: lint/suspicious/noDebugger'), expect.stringMatching('^src/a.js: format')],
  ],
  ['prettier', undefined, ['src/a.js: not formatted']],
  ['prettier-syntax', undefined, ['src/a.js: not formatted', 'bad/b.js: SyntaxError: Unexpected token']],
  ['pnpm', 2, inPackages('packages/')],
  ['turbo', 2, inPackages('@shop/')],
  ['npm-workspaces', 2, inPackages('@shop/')],
  ['concurrently', 2, inPackages('')],
])('reads every failure of %s', (name, passed, ids) => {
  const report = read(fixture(name));
  expect(report.failures.map(({ id }) => id)).toEqual(ids);
  expect([report.passed, report.isComplete, report.foundNoTests]).toEqual([passed, true, false]);
});

test('ids are the same in another lane, and after lines have moved', () => {
  const moved = fixture('eslint').replaceAll('/lane', '/home/a b/lanes/2').replaceAll(' 2:1', ' 9:4');
  expect(readFailures(moved, '/home/a b/lanes/2')).toEqual(read(fixture('eslint')));
});

test('the output of several tools is read as one', () => {
  expect(idsOf(fixture('tsc') + fixture('jest'))).toEqual([...idsOf(fixture('jest')), ...TSC]);
});

test("Jest's closing summary repeats no failure", () => {
  const [listing, counts] = fixture('jest').split(/(?=^Test Suites:)/m);
  expect(read(`${listing}Summary of all failing tests\n${listing}${counts}`)).toEqual(read(fixture('jest')));
});

test("ESLint's warnings are failures only where they are limited", () => {
  expect(idsOf(fixture('eslint'), ['eslint --max-warnings 0 .'])).toContainEqual(
    expect.stringContaining('no-unused-vars'),
  );
});

test('any tool that names a file and a line is read', () => {
  expect(read('docs/a.md:12 MD013 Line is long\n')).toMatchObject({
    failures: [{ id: 'docs/a.md: MD013 Line is long' }],
    isComplete: true,
  });
});

describe('a runner with no tests', () => {
  test.each(['node-none', 'jest-none', 'vitest-none', 'mocha-none', 'pytest-none'])('%s', (name) => {
    expect(read(fixture(name))).toMatchObject({ failures: [], foundNoTests: true, isComplete: true });
  });

  test('does not excuse a failure beside it', () => {
    expect(read(fixture('vitest-none') + fixture('tsc')).foundNoTests).toBe(false);
  });

  test('does not excuse the steps that it kept from running', () => {
    expect(read(fixture('vitest-none'), ['vitest run', 'eslint .']).foundNoTests).toBe(false);
  });
});

describe('a list that a new failure could hide behind is incomplete', () => {
  const banner = (name: string, script: string) => `\n> shop@1.0.0 ${name}\n> ${script}\n\n`;

  test.each([
    'jest-bail',
    'vitest-bail',
    'pytest-x',
    'pytest-collect',
    'go-panic',
    'cargo-stops',
    'cargo-broken',
    'mypy-syntax',
    'pnpm-stops',
    'turbo-stops',
  ])('%s', (name) => {
    expect(read(fixture(name))).toMatchObject({
      failures: expect.arrayContaining([expect.anything()]),
      isComplete: false,
    });
  });

  test.each<[string, string, string[]?]>([
    ['no output', ''],
    ['output of no known form', 'Something went wrong\n'],
    ['a red check whose tests all passed', 'TAP version 13\nok 1 - adds\n# tests 1\n# pass 1\n# fail 0\n'],
    ['a log that lost its middle', `[… output left out …]\n${fixture('tsc')}`],
    ['a runner that died before its count', fixture('jest').split('Test Suites:')[0]!],
    ['a count that disagrees', fixture('ruff').replace('Found 5', 'Found 6')],
    ['a linter that crashed', `${fixture('go-vet')}Segmentation fault\n`],
    ['a syntax error, after which tsc checks no types', "a.ts(1,9): error TS1005: ';' expected.\n"],
    ['Mocha told to stop early', fixture('mocha-bail'), ['mocha -b']],
    ['the first of two steps', fixture('tsc'), ['tsc', 'jest']],
    ['one of two steps by the same tool', fixture('tsc'), ['tsc -p a', 'tsc -p b']],
    ['the first half of a quoted script', banner('test', 'tsc && jest') + fixture('tsc')],
    ['the first of two scripts', banner('test', 'npm run a && npm run b') + banner('a', 'tsc') + fixture('tsc')],
    ['a script that comes before the tests', banner('pretest', 'tsc') + fixture('tsc')],
    ['a job that failed without a word', `${fixture('concurrently')}[docs] ./build exited with code 1\n`],
  ])('%s', (_, output, ...[steps]) => {
    expect(read(output, steps).isComplete).toBe(false);
  });

  test.each<[string, string]>([
    ['step', banner('test', 'tsc && jest') + fixture('jest')],
    ['script', banner('test', 'npm run a && npm run b') + banner('a', 'tsc') + banner('b', 'jest') + fixture('jest')],
  ])('but not when the last %s failed', (_, output) => {
    expect(read(output, ['tsc', 'jest']).isComplete).toBe(true);
  });
});

test('an old failure excuses one occurrence, and no more', () => {
  const allowed = ['bad/b.js: Parsing error: Unexpected token', UNDEFINED, 'one that was mended'];
  expect(subtract(idsOf(fixture('eslint')), allowed)).toEqual([UNDEFINED]);
});
