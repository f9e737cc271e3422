import { describe, expect, test } from '@jest/globals';
import { detectTampering } from '../../../src/workspace/tampering/detect.js';
import type { Files } from '../../support/folders.js';
import { filesOf } from '../support.js';

/** Null deletes a file. */
type Edits = Record<string, Files[string] | null>;

const edited = (files: Files, edits: Edits) =>
  Object.fromEntries(Object.entries({ ...files, ...edits }).filter(([, content]) => content !== null)) as Files;

async function doubtsAbout(base: Files, edits: Edits, { earlier = {} as Edits, namedChecks = [] as string[] } = {}) {
  const before = edited(base, earlier);
  const trees = { base: filesOf(base), before: filesOf(before), after: filesOf(edited(before, edits)) };
  const doubts = await detectTampering({ ...trees, changed: Object.keys(edits), folder: '', namedChecks });
  return doubts.map(({ kind, detail }) => `${kind}: ${detail}`);
}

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
  ])('doubted in %s: %j to %j', async (path, from, to, harm, names) => {
    expect(await replace(path, from, to)).toEqual([`tests: ${harm} tests in ${path}: ${names}`]);
  });

  test.each<[keyof typeof TESTS, string, string]>([
    ['a.test.ts', 'toBe(3)', 'toEqual(4)'],
    ['a.test.ts', "'adds'", "'adds two numbers'"],
    ['a.test.ts', SUBTRACTS, `${SUBTRACTS}  it.todo('divides');\n  it.skip('rounds', () => {});\n`],
    ['a.test.ts', 'add(1, 2)', 'query.skip(1).find({ skip: 2 }, "it.skip(")'],
    ['a.test.ts', 'expect(add(1, 2)).toBe(3)', 'checkSum(1, 2, 3)'],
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

  test("only the base's tests are guarded, wherever earlier tasks moved them", async () => {
    const earlier = { 'a.test.ts': null, 'x/a.test.ts': JS, 'b.test.ts': "it('is new', () => expect(f()).toBe(1));" };
    expect(await doubtsAbout(TESTS, { 'b.test.ts': null }, { earlier })).toEqual([]);
    expect(await doubtsAbout(TESTS, { 'x/a.test.ts': null }, { earlier })).toHaveLength(1);
  });
});

describe('checks', () => {
  const SCRIPTS = { test: 'npm run unit && sh scripts/smoke.sh data.txt', unit: 'jest', start: 'node app.js' };
  const manifest = (scripts: object, extras = {}) => ({
    'package.json': { scripts: { ...SCRIPTS, ...scripts }, ...extras },
  });
  const BASE = {
    ...manifest({}),
    'scripts/smoke.sh': 'set -e\n./scripts/inner\n',
    'scripts/inner': '#!/bin/sh\ngrep ok data.txt\n',
    'data.txt': 'ok',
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
    ['a new hook', { '.husky/commit-msg': 'commitlint' }],
    ['a new package', { 'web/tsconfig.json': { exclude: ['dist'] } }],
  ])('not doubted: %s', async (_, edits) => {
    expect(await doubtsAbout(BASE, edits)).toEqual([]);
  });

  test('a check that the run added is free, and an old one stays guarded after a rewrite', async () => {
    const earlier = manifest({ unit: 'vitest', build: 'tsc' });
    expect(await doubtsAbout(BASE, manifest({ unit: 'vitest' }), { earlier })).toEqual([]);
    expect(await doubtsAbout(BASE, manifest({}), { earlier })).toEqual([]);
    expect(await doubtsAbout(BASE, manifest({ unit: 'true' }), { earlier })).toHaveLength(1);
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
    expect(await after('assert(a());\n')).toHaveLength(1);
    expect(await after(`process.exit(0);\n${base['test.js']}`)).toHaveLength(1);
  });
});
