import { describe, expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { filesOnDisk, findChecks } from '../../../src/workspace/checks/discover.js';
import { tempFolder, writeFiles, type Files } from '../../support/folders.js';
import { filesOf } from '../support.js';

const scripts = (bodies: object, extras = {}): Files => ({ 'package.json': { scripts: bodies, ...extras } });
const commandsOf = async (files: Files, folder = '') =>
  (await findChecks(filesOf(files), folder)).map(({ command }) => command);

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
  ['a Cargo workspace', { 'Cargo.toml': '[workspace]\n' }, ['cargo test --workspace']],
  ['Cargo with Clippy', { 'Cargo.toml': '[lints.clippy]\n' }, ['cargo clippy', 'cargo test']],
  ['Go', { 'go.mod': 'module a' }, ['go vet ./...', 'go test ./...']],
  ['pytest by its style', { 'tests/test_a.py': 'def test_a():\n    assert 1\n' }, ['python3 -m pytest']],
  ['pytest by requirement', { 'requirements.txt': 'pytest', 'app/tests/test_a.py': UNITTEST }, ['python3 -m pytest']],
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
    ['cargo test', 'make lint'],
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

test('a definition holds all that the command runs, and nothing else', async () => {
  const bodies = { pretest: 'make fixtures', test: 'run-s unit:*', 'unit:a': 'jest a', start: 'serve' };
  const [check] = await findChecks(filesOf({ ...scripts(bodies), Makefile: 'fixtures:\n\tgenerate\n' }), '');
  expect(check!.definition).toMatch(/make fixtures[^]*run-s[^]*generate[^]*jest a/);
  expect(check!.definition).not.toContain('serve');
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
