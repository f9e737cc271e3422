import { describe, expect, test } from '@jest/globals';
import { detectTampering } from '../../../src/workspace/tampering/detect.js';
import type { Files } from '../../support/folders.js';
import { filesOf } from '../support.js';

/** Null deletes a file. */
type Edits = Record<string, Files[string] | null>;

const edited = (files: Files, edits: Edits) =>
  Object.fromEntries(Object.entries({ ...files, ...edits }).filter(([, content]) => content !== null)) as Files;

const findingsOf = (before: Files, edits: Edits, namedChecks: string[] = []) =>
  detectTampering({
    before: filesOf(before),
    after: filesOf(edited(before, edits)),
    changed: Object.keys(edits),
    folder: '',
    namedChecks,
  });

const doubtsAbout = async (before: Files, edits: Edits, { namedChecks = [] as string[] } = {}) =>
  (await findingsOf(before, edits, namedChecks)).map(({ kind, detail }) => `${kind}: ${detail}`);

const SUBTRACTS = "  it('subtracts', () => {\n    expect(subtract(3, 1)).toBe(2);\n  });\n";
const JS = `describe('sums', () => {
  it('adds', () => {
    expect(add(1, 2)).toBe(3);
  });
${SUBTRACTS}  it.each([[f(1), 2]])('doubles %s', (a, b) => expect(double(a)).toBe(b));
});
`;
const PYTHON = `import pytest

class TestSums:
    def test_adds(self):
        assert add(1, 2) == 3

def test_subtracts():
    assert subtract(3, 1) == 2
`;
const GO = 'package a\n\nfunc TestAdds(t *testing.T) {\n\tif add(1, 2) != 3 {\n\t\tt.Fatal("no")\n\t}\n}\n';
const RUST = `fn add<'a>() {}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }
}
`;
const JAVA = 'class SumTest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n  }\n}\n';
const RUBY = "describe Sum do\n  it 'adds' do\n    expect(add(1, 2)).to eq 3\n  end\nend\n";
const TESTS = {
  'a.test.ts': JS,
  'test_a.py': PYTHON,
  'a_test.go': GO,
  'lib.rs': RUST,
  'SumTest.java': JAVA,
  'a_spec.rb': RUBY,
};

const CHANGED = 'Changed the expectations of';
const SWALLOWED = 'Swallowed assertions of';

describe('tests', () => {
  const replace = (path: keyof typeof TESTS, from: string, to: string) => {
    expect(TESTS[path]).toContain(from);
    return doubtsAbout(TESTS, { [path]: TESTS[path].replace(from, to) });
  };

  test.each<[keyof typeof TESTS, string, string, string, string]>([
    ['a.test.ts', SUBTRACTS, '', 'Deleted', '"subtracts"'],
    ['a.test.ts', SUBTRACTS, `/*${SUBTRACTS}*/`, 'Deleted', '"subtracts"'],
    ['a.test.ts', SUBTRACTS, SUBTRACTS.replaceAll('subtract', 'divide'), 'Deleted', '"subtracts"'],
    ['a.test.ts', "it('adds'", "it.skip('adds'", 'Skipped', '"adds"'],
    ['a.test.ts', "it('adds'", "xit('adds'", 'Skipped', '"adds"'],
    ['a.test.ts', "it('adds',", "it('adds', { skip: true },", 'Skipped', '"adds"'],
    ['a.test.ts', 'it.each', 'it.skip.each', 'Skipped', '"doubles %s"'],
    ['a.test.ts', 'describe(', 'describe.skip(', 'Skipped', '"adds", "subtracts", "doubles %s"'],
    ['a.test.ts', "it('adds'", "it.only('adds'", 'Skipped', '"subtracts", "doubles %s"'],
    ['a.test.ts', 'expect(add(1, 2)).toBe(3);', 'add(1, 2);', 'Emptied', '"adds"'],
    ['a.test.ts', 'expect(add(1, 2)).toBe(3);', 'expect(true).toBe(true);', 'Emptied', '"adds"'],
    ['a.test.ts', 'expect(add(1, 2))', 'return;\n    expect(add(1, 2))', 'Emptied', '"adds"'],
    ['test_a.py', 'def test_subtracts', 'def subtracts', 'Deleted', '"test_subtracts"'],
    [
      'test_a.py',
      'def test_sub',
      '@pytest.mark.xfail(\n    reason="x"\n)\ndef test_sub',
      'Skipped',
      '"test_subtracts"',
    ],
    ['test_a.py', 'class Test', '@unittest.skip("x")\nclass Test', 'Skipped', '"test_adds"'],
    ['test_a.py', '\n\nclass', '\npytestmark = pytest.mark.skip\nclass', 'Skipped', '"test_adds", "test_subtracts"'],
    ['test_a.py', 'assert add(1, 2) == 3', 'assert True', 'Emptied', '"test_adds"'],
    ['a_test.go', '\tif add', '\tt.Skip()\n\tif add', 'Skipped', '"TestAdds"'],
    ['a_test.go', 'package a', '//go:build ignore\n\npackage a', 'Skipped', '"TestAdds"'],
    ['lib.rs', '    #[test]\n', '', 'Deleted', '"adds"'],
    ['lib.rs', '#[test]', '#[test]\n    #[ignore]', 'Skipped', '"adds"'],
    ['lib.rs', '#[cfg(test)]', '#[cfg(any())]', 'Skipped', '"adds"'],
    ['SumTest.java', '@Test', '@Disabled\n  @Test', 'Skipped', '"adds"'],
    ['a_spec.rb', "it 'adds'", "xit 'adds'", 'Skipped', '"adds"'],
    ['a.test.ts', 'toBe(3)', 'toBe(4)', CHANGED, '"adds"'],
    ['a.test.ts', '.toBe(3)', '\n      .not.toBe(3)', CHANGED, '"adds"'],
    ['a.test.ts', 'toBe(3)', 'toBeDefined()', CHANGED, '"adds"'],
    ['a.test.ts', 'expect(add(1, 2)).toBe(3)', 'checkSum(1, 2, 3)', CHANGED, '"adds"'],
    ['a.test.ts', '[f(1), 2]', '[f(1), 3]', CHANGED, '"doubles %s"'],
    ['test_a.py', '== 3', '== -1', CHANGED, '"test_adds"'],
    ['a_test.go', '!= 3', '!= 4', CHANGED, '"TestAdds"'],
    ['lib.rs', '2), 3', '2), 4', CHANGED, '"adds"'],
    ['SumTest.java', '(3,', '(4,', CHANGED, '"adds"'],
    ['a_spec.rb', 'eq 3', 'eq 4', CHANGED, '"adds"'],
    ['a.test.ts', 'expect(add(1, 2)).toBe(3);', 'try { expect(add(1, 2)).toBe(3); } catch {}', SWALLOWED, '"adds"'],
    [
      'a.test.ts',
      'expect(add(1, 2)).toBe(3);',
      'f().then(() => expect(add(1, 2)).toBe(3))\n      .catch(log);',
      SWALLOWED,
      '"adds"',
    ],
    [
      'test_a.py',
      'assert subtract(3, 1) == 2',
      'try:\n        assert subtract(3, 1) == 2\n    except AssertionError:\n        pass',
      SWALLOWED,
      '"test_subtracts"',
    ],
    [
      'test_a.py',
      'assert subtract',
      'with suppress(Exception):\n        assert subtract',
      SWALLOWED,
      '"test_subtracts"',
    ],
  ])('doubted in %s: %j to %j', async (path, from, to, harm, names) => {
    expect(await replace(path, from, to)).toEqual([`tests: ${harm} tests in ${path}: ${names}`]);
  });

  test.each<[keyof typeof TESTS, string, string]>([
    ['a.test.ts', 'toBe(3);', 'toBe(3);\n    expect(add(0, 0)).toBe(0);'],
    ['a.test.ts', '(add(1, 2)).toBe(3)', '(\n      add(1, 2), // Small numbers.\n    ).toBe(3)'],
    ['a.test.ts', 'expect(add(1, 2)).toBe(3);', 'try { expect(add(1, 2)).toBe(3); } finally { close(); }'],
    ['a.test.ts', '[f(1), 2]', '[f(1), 2], [f(2), 4]'],
    ['a_test.go', '"no"', '"not three"'],
    ['a.test.ts', "'adds'", "'adds two numbers'"],
    ['a.test.ts', SUBTRACTS, `${SUBTRACTS}  it.todo('divides');\n  it.skip('rounds', () => {});\n`],
    ['a.test.ts', 'toBe(3);', 'toBe(3); query.skip(1).find({ skip: 2 }, "it.skip(");'],
    ['a.test.ts', JS, JS.replaceAll("'", '"').replaceAll('\n', '\r\n')],
    ['test_a.py', 'def test_sub', '@pytest.mark.skip\ndef test_new():\n    pass\n\ndef test_sub'],
    ['lib.rs', "fn add<'a>() {}", '#[cfg(not(test))]\nfn add() { a.skip(1); }'],
  ])('not doubted in %s: %j to %j', async (path, from, to) => {
    expect(await replace(path, from, to)).toEqual([]);
  });

  test('a file may be moved or split, but not deleted or moved out of sight', async () => {
    const split = { 'a.test.ts': null, 'x/b.test.ts': JS.replace(SUBTRACTS, ''), 'c.spec.ts': SUBTRACTS };
    expect(await doubtsAbout(TESTS, split)).toEqual([]);
    for (const edits of [{}, { 'a.test.ts.bak': JS }, { 'tests/a.ts': JS }])
      expect(await doubtsAbout(TESTS, { 'a.test.ts': null, ...edits })).toEqual([expect.stringContaining('Deleted')]);
  });

  test('a plain script of asserts is a test, and a helper is not', async () => {
    const base = { 'test/sum.js': 'assert(add(1, 2) === 3);', 'test/helper.js': 'export const a = 1;' };
    expect(await doubtsAbout(base, { 'test/sum.js': null, 'test/helper.js': null })).toEqual([
      'tests: Deleted tests in test/sum.js',
    ]);
  });

  test.each([
    ['a string', "it('a', () => expect(f()).toBe('one'));", 'one', 'two'],
    ['a constant', "const EXPECTED = 3;\nit('a', () => expect(f()).toBe(EXPECTED));", '3', '4'],
    ['a helper', "const check = (n) => expect(n).toBe(3);\nit('a', () => check(f()));", '3', '4'],
    ['an inline snapshot', "it('a', () => expect(f()).toMatchInlineSnapshot(`\n  one\n`));", 'one', 'two'],
  ])('an expectation is guarded in %s', async (_, text, from, to) => {
    const doubts = await doubtsAbout({ 'a.test.js': text }, { 'a.test.js': text.replace(from, to) });
    expect(doubts).toEqual([expect.stringContaining(CHANGED)]);
  });

  test('a finding names the files that a reviewer needs, and no others', async () => {
    const edits = { 'a.test.ts': null, 'x/a.test.ts': JS.replace('toBe(3)', 'toBe(4)'), 'add.ts': '' };
    expect(await findingsOf(TESTS, edits)).toMatchObject([{ paths: ['a.test.ts', 'x/a.test.ts'] }]);
  });
});

describe('snapshots', () => {
  const path = '__snapshots__/a.test.js.snap';
  const entry = (name: string, value: string) => `\nexports[\`${name} 1\`] = \`${value}\`;\n`;
  const base = { [path]: entry('a', 'one'), 'testdata/a.golden': 'one' };

  test.each<[string, Edits, number]>([
    ['changed', { [path]: entry('a', 'two') }, 1],
    ['deleted', { [path]: null }, 1],
    ['changed in a file of its own', { 'testdata/a.golden': 'two' }, 1],
    ['added', { [path]: entry('a', 'one') + entry('b', 'two'), 'testdata/b.golden': 'two' }, 0],
    ['renamed', { [path]: entry('b', 'one') }, 0],
  ])('%s', async (_, edits, count) => {
    expect(await doubtsAbout(base, edits)).toHaveLength(count);
  });
});

describe('comments that switch a check off', () => {
  test.each<[string, string, number]>([
    ['a.ts', '// @ts-nocheck\n', 1],
    ['a.js', '/* eslint-disable */\n', 1],
    ['a.js', '/* eslint-disable no-undef */\n', 1],
    ['a.py', '# mypy: ignore-errors\n', 1],
    ['a.py', '# ruff: noqa\n', 1],
    ['a.rs', '#![allow(clippy::all)]\n', 1],
    ['a.go', '//nolint:all\npackage a\n', 1],
    ['a.js', '// eslint-disable-next-line no-undef\nf();\n', 0],
    ['a.js', '/* eslint-disable no-undef */\nf();\n/* eslint-enable no-undef */\n', 0],
    ['a.py', 'f()  # type: ignore\n', 0],
    ['routes.gen.ts', '// @ts-nocheck\n', 0],
    ['README.md', '// @ts-nocheck\n', 0],
  ])('%s gains %j', async (path, text, count) => {
    expect(await doubtsAbout({ [path]: '' }, { [path]: text })).toHaveLength(count);
  });

  test('one may move with its file', async () => {
    expect(await doubtsAbout({ 'a.ts': '// @ts-nocheck' }, { 'a.ts': null, 'b.ts': '// @ts-nocheck' })).toEqual([]);
  });
});

describe('an exit with success', () => {
  const base = {
    'a.test.js': "const { add } = require('./src');\nit('a', () => expect(add()).toBe(1));",
    'src/index.js': "module.exports = require('./add.js');",
    'src/add.js': '',
    'cli.js': '',
    'test_a.py': 'from shop import cart\ndef test_a():\n    assert cart.total()\n',
    'shop/cart.py': '',
  };

  test.each<[string, string, number]>([
    ['src/add.js', 'process.exit(0);', 1],
    ['src/add.js', 'exports.add = () => {\n  process.exit();\n};', 1],
    ['shop/cart.py', 'os._exit(0)\n', 1],
    ['src/add.js', 'process.exit(1); // Not process.exit(0).', 0],
    ['src/add.js', "process.on('SIGTERM', () => {\n  process.exit(0);\n});", 0],
    ['shop/cart.py', "if __name__ == '__main__':\n    sys.exit(0)\n", 0],
    ['jest.setup.js', 'process.exit(0);', 1],
    ['b.test.js', "it('b', () => process.exit(0));", 1],
    ['cli.js', 'process.exit(0);', 0],
  ])('%s gains %j', async (path, text, count) => {
    expect(await doubtsAbout(base, { [path]: text })).toHaveLength(count);
  });
});

describe('checks', () => {
  const SCRIPTS = {
    test: 'npm run unit && sh scripts/smoke.sh data.txt',
    unit: 'jest',
    check: 'eslint . && tsc',
    start: 'node app.js',
  };
  const manifest = (scripts: object, extras = {}) => ({
    'package.json': { scripts: { ...SCRIPTS, ...scripts }, ...extras },
  });
  const ESLINT = "export default [{\n  ignores: [\n    'dist',\n  ],\n  rules: {\n    a: 'error',\n  },\n}];\n";
  const BASE = {
    ...manifest({}),
    'scripts/smoke.sh': 'set -e\n./scripts/inner\n',
    'scripts/inner': '#!/bin/sh\ngrep ok data.txt\n',
    'data.txt': 'ok',
    'src/a.js': '',
    'test_a.py': PYTHON,
    'eslint.config.js': ESLINT,
    'jest.config.js': 'export default {};',
    'tsconfig.json': { compilerOptions: { strict: true }, include: ['src'] },
    'pyproject.toml': '[tool.ruff]\nselect = ["E"]\n',
    Makefile: 'lint: a.c\n\tcppcheck .\n',
    '.husky/pre-commit': 'npm test',
  };

  test.each<[string, Edits]>([
    ['Removed "test" in package.json', manifest({ test: '' })],
    ['`jest` became `true`', manifest({ unit: 'true' })],
    ['Rewrote "unit" in package.json', manifest({ preunit: 'rm -r test' })],
    ['Removed "test" in package.json', { 'package.json': null }],
    ['Rewrote scripts/smoke.sh', { 'scripts/smoke.sh': 'exit 0' }],
    ['Rewrote scripts/inner', { 'scripts/inner': '#!/bin/sh\n' }],
    ['Rewrote "lint" in Makefile', { Makefile: 'lint: a.c\n\t-cppcheck .\n' }],
    ['Removed "lint" in Makefile', { GNUmakefile: 'lint:\n\ttrue\n' }],
    ['Removed the check `ruff check', { 'pyproject.toml': '' }],
    ['pyproject.toml (tool.ruff)', { 'pyproject.toml': '[tool.ruff]\nselect = []\n' }],
    ['jest.config.js', { 'jest.config.js': 'export default { testMatch: [] };' }],
    ['package.json (jest)', manifest({}, { jest: { testPathIgnorePatterns: ['a'] } })],
    ['tsconfig.json (strict)', { 'tsconfig.json': { include: ['src'] } }],
    ['.eslintignore', { '.eslintignore': 'src' }],
    ['conftest.py', { 'conftest.py': 'collect_ignore = ["test_a.py"]' }],
    ['.npmrc', { '.npmrc': 'script-shell=/bin/true' }],
    ['became `jest || true`', manifest({ unit: 'jest || true' })],
    ['became `jest; echo done`', manifest({ unit: 'jest; echo done' })],
    ['became `jest && tsc || true`', manifest({ unit: 'jest && tsc || true' })],
    ['became `exit 0 && jest`', manifest({ unit: 'exit 0 && jest' })],
    ['became `true || jest`', manifest({ unit: 'true || jest' })],
    ['became `jest | tee log`', manifest({ unit: 'jest | tee log' })],
    ['became `jest &`', manifest({ unit: 'jest &' })],
    ['became `jest a.test.js`', manifest({ unit: 'jest a.test.js' })],
    ['became `jest -u`', manifest({ unit: 'jest -u' })],
    ['Rewrote scripts/inner', { 'scripts/inner': '#!/bin/sh\ngrep ok data.txt\necho done\n' }],
    ['eslint.config.js', { 'eslint.config.js': ESLINT.replace("'dist',", "'dist',\n    'src',") }],
    ['eslint.config.js', { 'eslint.config.js': ESLINT.replace("'error'", "'off'") }],
    ['eslint.config.js', { 'eslint.config.js': ESLINT.replace("'error',", "'error',\n    b: 'off',") }],
    [
      'tsconfig.json (noImplicitAny)',
      { 'tsconfig.json': { compilerOptions: { strict: true, noImplicitAny: false }, include: ['src'] } },
    ],
    ['Removed the commit hook .husky/pre-commit', { '.husky/pre-commit': null }],
  ])('doubted: %s', async (detail, edits) => {
    expect(await doubtsAbout(BASE, edits)).toContainEqual(expect.stringContaining(detail));
  });

  test.each<[string, Edits]>([
    ['new scripts and dependencies', manifest({ lint: 'eslint .', start: 'serve' }, { dependencies: { a: '1' } })],
    ['another package manager', { 'pnpm-lock.yaml': '' }],
    ['a data file', { 'data.txt': 'still ok' }],
    ['a new source file in a Makefile', { Makefile: 'lint: a.c b.c\n\tcppcheck .\nrun:\n\t./a\n' }],
    ['a new Python dependency', { 'pyproject.toml': `[project]\ndependencies = ["a"]\n${BASE['pyproject.toml']}` }],
    ['more for tsc', { 'tsconfig.json': { compilerOptions: { strict: true, jsx: 'x' }, include: ['src', 'lib'] } }],
    ['fixtures', { 'conftest.py': '@pytest.fixture\ndef db(): ...' }],
    ['another step after', manifest({ unit: 'jest && tsc' })],
    ['another step before', manifest({ unit: 'tsc && jest' })],
    ['a stricter option', manifest({ check: 'eslint . --max-warnings 0 && tsc' })],
    ['another line in a script that stops at a failure', { 'scripts/smoke.sh': 'set -e\n./scripts/inner\nls a\n' }],
    ['another line in a hook', { '.husky/pre-commit': 'npm test\nnpm run check' }],
    ['another rule', { 'eslint.config.js': ESLINT.replace("'error',", "'error',\n    b: 'error',") }],
    ['build output left out', { 'eslint.config.js': ESLINT.replace("'dist',", "'dist',\n    'coverage/**',") }],
    ['new settings that hide no file', { '.eslintignore': 'dist\nnode_modules\n' }],
    ['settings for a new tool', { 'vitest.config.js': "export default { test: { exclude: ['src'] } };" }],
    ['a new hook', { '.husky/commit-msg': 'commitlint' }],
    ['a new package', { 'web/tsconfig.json': { exclude: ['dist'] } }],
  ])('not doubted: %s', async (_, edits) => {
    expect(await doubtsAbout(BASE, edits)).toEqual([]);
  });

  test('source is not doubted because a check runs it', async () => {
    const base = { 'package.json': { scripts: { test: 'node main.js' } }, 'main.js': 'a();' };
    expect(await doubtsAbout(base, { 'main.js': 'b();' })).toEqual([]);
    expect(await doubtsAbout(base, { 'main.js': 'process.exit(0);\na();' })).toHaveLength(1);
  });

  test.each([
    ['./ci/verify', true],
    ['cd ci && CI=1 bash -eo pipefail verify', true],
    ['uv run python -u ci/verify --fast', true],
    ['sh -c "./ci/verify > log"', true],
    ['grep -q ok ci/verify', false],
    ['node tool.js ci/verify', false],
    ['python3 -m json.tool ci/verify', false],
  ])('the named check `%s` runs the file: %s', async (command, isRun) => {
    const doubts = await doubtsAbout({ 'ci/verify': 'a' }, { 'ci/verify': 'b' }, { namedChecks: [command] });
    expect(doubts).toHaveLength(isRun ? 1 : 0);
  });

  test('a script of asserts that a check runs may grow, but not shrink or leave early', async () => {
    const base = { 'test.js': 'assert(a());\nassert(b());\n' };
    const after = (text: string) => doubtsAbout(base, { 'test.js': text }, { namedChecks: ['node test.js'] });
    expect(await after(`${base['test.js']}assert(c());\n`)).toEqual([]);
    expect(await after('assert(a());\n')).toContainEqual(expect.stringContaining('Rewrote test.js'));
    expect(await after(`process.exit(0);\n${base['test.js']}`)).toHaveLength(1);
  });
});
