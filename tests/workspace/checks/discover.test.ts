import { describe, expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import type { PlanFiles } from '../../../src/plan/types.js';
import { filesOnDisk, resolveChecks } from '../../../src/workspace/checks/resolve.js';
import { tempFolder, writeFiles, type Files } from '../../support/folders.js';
import { filesOf } from '../support.js';

const scripts = (bodies: object, extras = {}): Files => ({ 'package.json': { scripts: bodies, ...extras } });
const findChecks = (files: PlanFiles, folder: string) => resolveChecks(files, folder, undefined);
const commandsOf = async (files: Files, folder = '') =>
  (await findChecks(filesOf(files), folder)).map(({ command }) => command);

const PYTEST = 'python3 -m pytest --continue-on-collection-errors';
const UNITTEST =
  'import unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        self.assertEqual(1, 2)\n';

test.each<[string, Files, string[]]>([
  ['an empty project', { 'README.md': '' }, []],
  [
    'every kind of script',
    scripts({ test: 'jest', lint: 'eslint .', typecheck: 'tsc', build: 'vite build', dev: 'vite' }),
    ['npm run lint', 'npm run build', 'npm run typecheck', 'npm test'],
  ],
  ["npm's placeholder", scripts({ test: 'echo "Error: no test specified" && exit 1' }), []],
  ['a watching script', scripts({ test: 'jest --watch', 'test:ci': 'jest --watchAll=false' }), ['npm run test:ci']],
  ['a script that calls a watcher', scripts({ build: 'npm run compile', compile: 'tsc -w' }), []],
  ['fixing scripts', scripts({ lint: 'eslint . --fix', check: 'prettier --write .' }), []],
  ['a -w that is not a watch', scripts({ test: 'jest -w 2' }), ['npm test']],
  ['a script that sums up others', scripts({ test: 'jest', check: 'npm test' }), ['npm test']],
  ['a script that calls itself', scripts({ test: 'npm test --workspaces' }), ['npm test']],
  ['a pnpm lockfile', { ...scripts({ test: 'jest' }), 'pnpm-lock.yaml': '' }, ['pnpm test']],
  ['a Bun lockfile', { ...scripts({ test: 'jest' }), 'bun.lock': '' }, ['bun run test']],
  ['a declared manager', scripts({ test: 'jest' }, { packageManager: 'yarn@4.1.0' }), ['yarn test']],
  ['a byte-order mark', { 'package.json': '\ufeff{"scripts":{"test":"jest"}}\r\n' }, ['npm test']],
  ['a Cargo workspace', { 'Cargo.toml': '[workspace]\n' }, ['cargo test --workspace --no-fail-fast']],
  ['Cargo with Clippy', { 'Cargo.toml': '[lints.clippy]\n' }, ['cargo clippy', 'cargo test --no-fail-fast']],
  ['Go', { 'go.mod': 'module a' }, ['go vet ./...', 'go test ./...']],
  ['pytest by its style', { 'tests/test_a.py': 'def test_a():\n    assert 1\n' }, [PYTEST]],
  ['pytest by requirement', { 'requirements.txt': 'pytest', 'app/tests/test_a.py': UNITTEST }, [PYTEST]],
  ['pytest with no test yet', { 'pytest.ini': '' }, []],
  [
    'unittest in two places',
    { 'test_a.py': UNITTEST, 'tests/test_b.py': UNITTEST },
    ['python3 -m unittest discover', 'python3 -m unittest discover -s tests'],
  ],
  ['Django', { 'manage.py': '', 'shop/tests.py': UNITTEST }, ['python3 manage.py test']],
  ['ruff and mypy', { 'pyproject.toml': '[tool.ruff]\n[tool.mypy]\n' }, ['ruff check --no-fix .', 'mypy .']],
  ['make', { Makefile: 'lint:\n\tshellcheck a\ntest:\n\t./t\ncheck: lint test\n' }, ['make lint', 'make test']],
  ['a variable that is no target', { Makefile: 'test := 1\n' }, []],
  [
    'make beside Cargo',
    { 'Cargo.toml': '', Makefile: 'CARGO ?= cargo\ntest:\n\t$(CARGO) test\nlint:\n\ttypos\n' },
    ['cargo test --no-fail-fast', 'make lint'],
  ],
])('%s', async (_, files, expected) => {
  expect(await commandsOf(files)).toEqual(expected);
});

test('the nearest folder with checks wins, and takes its manager from above', async () => {
  const files = filesOf({
    ...scripts({ test: 'turbo test' }),
    'yarn.lock': '',
    'web/package.json': { scripts: { test: 'vitest' } },
    'web/ralph/package.json': {},
  });
  expect(await findChecks(files, 'web/ralph')).toMatchObject([{ command: 'yarn test', folder: 'web', kind: 'test' }]);
});

test('the steps of a check are what it runs, in order', async () => {
  const bodies = {
    pretest: 'make fixtures',
    test: 'run-s unit:*',
    'unit:a': 'jest a',
    posttest: 'tsc',
    start: 'serve',
  };
  const Makefile = 'fixtures: clean\n\t@generate\nclean:\n\trm -f a\n';
  const [check] = await findChecks(filesOf({ ...scripts(bodies), Makefile }), '');
  expect(check!.steps).toEqual(['rm -f a', 'generate', 'jest a', 'tsc']);
});

test('named checks replace the found ones, and extra ones join either', async () => {
  const files = filesOf(scripts({ test: 'jest' }));
  expect(await resolveChecks(files, '', ['a'], ['b'])).toMatchObject([{ name: 'a', kind: 'named' }, { name: 'b' }]);
  expect(await resolveChecks(files, '', undefined, ['b'])).toMatchObject([{ name: 'npm test' }, { kind: 'named' }]);
  expect(await resolveChecks(files, '', [])).toEqual([]);
});

describe('projects in folders of their own', () => {
  const tested = { scripts: { test: 'vitest', lint: 'eslint .' } };
  test.each<[string, Files, string[]]>([
    [
      'side by side, with no root manifest',
      { 'backend/go.mod': '', 'frontend/package.json': { scripts: { test: 'vitest' } } },
      ['go vet ./... (in backend)', 'go test ./... (in backend)', 'npm test (in frontend)'],
    ],
    [
      'a workspace whose root has no scripts',
      { 'package.json': {}, 'pnpm-lock.yaml': '', 'apps/a/package.json': tested, 'apps/b/package.json': tested },
      ['pnpm run lint (in apps/a)', 'pnpm test (in apps/a)', 'pnpm run lint (in apps/b)', 'pnpm test (in apps/b)'],
    ],
    [
      'a root that only lints',
      { ...scripts({ lint: 'eslint .' }), 'api/package.json': tested },
      ['npm run lint', 'npm test (in api)'],
    ],
    ['a root that has tests', { ...scripts({ test: 'turbo test' }), 'api/package.json': tested }, ['npm test']],
    [
      'examples, dependencies and build output',
      { 'examples/a/package.json': tested, 'node_modules/a/package.json': tested, 'dist/package.json': tested },
      [],
    ],
  ])('%s', async (_, files, expected) => {
    expect((await findChecks(filesOf(files), '')).map(({ name }) => name)).toEqual(expected);
  });
});

describe('the check that is found really fails', () => {
  test.each<[string, Files, string]>([
    ['a package.json that does not parse', { 'package.json': '{"scripts": {,}' }, 'package.json'],
    ['unittest at the top', { 'test_a.py': UNITTEST }, '1 != 2'],
    ['unittest in a plain folder', { 'tests/test_a.py': UNITTEST }, '1 != 2'],
    ['unittest in a package', { 'tests/__init__.py': '', 'tests/a_test.py': UNITTEST }, '1 != 2'],
    ['unittest in a deeper folder', { 'tests/__init__.py': '', 'tests/unit/test_a.py': UNITTEST }, '1 != 2'],
  ])('%s', async (_, files, reason) => {
    const cwd = writeFiles(tempFolder(), files);
    const [check] = await findChecks(filesOnDisk(cwd), '');
    const result = execaSync('sh', ['-c', check!.command], { cwd, reject: false });
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(reason) });
  });
});
