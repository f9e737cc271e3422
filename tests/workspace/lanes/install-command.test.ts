import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { laneEnv } from '../../../src/workspace/lanes/setup/env.js';
import { findSetup } from '../../../src/workspace/lanes/setup/install-command.js';
import { tempFolder, writeFiles, type Files } from '../../support/folders.js';
import { git, laneOf, repository, setUp, shell, tarball, virtualenv } from '../support.js';

const setupOf = (files: Files, folder = '', override?: string) =>
  findSetup({ checkout: undefined, lane: writeFiles(tempFolder(), files), folder }, override);
const NODE = { 'package.json': { dependencies: { a: '1' } } };

test.each<[string, Files, RegExp | undefined]>([
  ['no dependencies', { 'package.json': { scripts: { test: 'a' } }, 'package-lock.json': {} }, undefined],
  ['only settings for tools', { 'pyproject.toml': '[tool.ruff]' }, undefined],
  ['a project in docs/', { 'docs/requirements.txt': 'sphinx' }, undefined],
  ['pnpm', { ...NODE, 'pnpm-lock.yaml': '' }, /pnpm install --frozen-lockfile/],
  ['Yarn 1', { ...NODE, 'yarn.lock': '' }, /yarn install --pure-lockfile/],
  ['Yarn 4', { ...NODE, 'yarn.lock': '', '.yarnrc.yml': '' }, /yarn install --immutable/],
  ['Bun', { ...NODE, 'bun.lock': '' }, /bun install --frozen-lockfile/],
  ['uv', { 'uv.lock': '' }, /uv sync --frozen/],
  [
    "uv's extra for development",
    { 'uv.lock': '', 'pyproject.toml': '[project.optional-dependencies]\ndev = ["pytest"]\ngpu = ["a"]' },
    /uv sync[^&]* --extra dev\b(?! --)/,
  ],
  ['Poetry', { 'poetry.lock': '' }, /poetry install/],
  ['Pipenv', { 'Pipfile.lock': '' }, /pipenv sync/],
  ['pyproject.toml', { 'pyproject.toml': '[project]\ndependencies = ["a"]\n[dependency-groups]\ndev = ["b"]' }, / a b/],
  [
    'a front end and a back end',
    { 'web/package.json': NODE['package.json'], 'web/package-lock.json': {}, 'api/requirements.txt': '' },
    /npm install[^]*-r requirements.txt/,
  ],
])('set-up for %s', (_, files, expected) => {
  expect(setupOf(files)?.install?.command).toEqual(expected && expect.stringMatching(expected));
});

test("a workspace's member is installed from the root", () => {
  const files = { 'package.json': {}, 'pnpm-workspace.yaml': 'packages: [apps/*]', 'pnpm-lock.yaml': '' };
  const { label } = setupOf({ ...files, 'apps/web/package.json': NODE['package.json'] }, 'apps/web')!.install!;
  expect(label).toMatch(/^pnpm install[^;(]*$/);
});

test('an empty setting switches set-up off', () => {
  expect(setupOf(NODE, '', '')).toBeUndefined();
});

test.each([undefined, 'make deps'])('the fingerprint follows the dependencies and nothing else (%s)', (override) => {
  const base = { 'package.json': { workspaces: ['ui'] }, 'ui/package.json': {}, 'pyproject.toml': '[project]\n' };
  const isSame = (files: Files) =>
    setupOf({ ...base, ...files }, '', override)!.fingerprint === setupOf(base, '', override)!.fingerprint;
  expect(isSame({ 'package.json': { workspaces: ['ui'], scripts: { test: 'a' } }, 'a.js': '' })).toBe(true);
  expect(isSame({ 'pyproject.toml': '[project]\ndescription = "a"\n[tool.ruff]' })).toBe(true);
  expect(isSame({ 'package-lock.json': {} })).toBe(false);
  expect(isSame({ 'ui/package.json': NODE['package.json'] })).toBe(false);
  expect(isSame({ 'pyproject.toml': '[project]\ndependencies = ["a"]' })).toBe(false);
});

test.each<[string, string | undefined, string | undefined]>([
  ['npm ci', 'npm ci', undefined],
  ['npm ci && npm run codegen', 'npm ci', 'npm run codegen'],
  ['make deps', 'make deps', 'make deps'],
  ['npm ci || npm install', 'npm ci || npm install', 'npm ci || npm install'],
])('of the setting `%s`, only what may read the sources runs for every commit', (override, install, generate) => {
  const setup = setupOf(NODE, '', override);
  expect([setup?.install?.command, setup?.generate?.command]).toEqual([install, generate]);
});

test("a workspace's own scripts run in the order of its dependencies", () => {
  const scripts = { prepare: 'build' };
  const setup = setupOf({
    'package.json': { workspaces: ['a', 'b'], scripts },
    'a/package.json': { name: 'a', scripts, dependencies: { b: '*' } },
    'b/package.json': { name: 'b', scripts },
  });
  expect(setup?.generate?.command.match(/cd \.\/\w*/g)).toEqual(['cd ./b', 'cd ./a', 'cd ./']);
});

test('npm installs without writing a lockfile', () => {
  const manifest = { devDependencies: { a: `file:${tarball('a')}` } };
  const site = laneOf(repository({ '.gitignore': 'node_modules', 'package.json': manifest }));
  setUp(site);
  expect(shell(site, `node -p "require('a')"`)).toBe('a');
  expect(git(site.lane, 'status', '--porcelain')).toBe('');
});

describe('Python', () => {
  const APP = { 'src/app.py': '', 'README.md': '' };
  const WHERE = 'python3 -c "import app; print(app.__file__)"';
  const { env } = process;
  afterEach(() => void (process.env = env));

  test("a virtualenv that nothing describes is rebuilt, and imports the lane's code", () => {
    const checkout = repository(APP);
    const packages = virtualenv(join(checkout, 'venv'), checkout);
    writeFiles(packages, {
      '__editable___flat_finder.py': `MAPPING = {'flat': '${checkout}/flat'}`,
      '__editable__.flat.pth': 'import __editable___flat_finder',
    });
    const site = laneOf(checkout);
    setUp(site);
    expect(shell(site, `${WHERE}; helper; echo "$VIRTUAL_ENV"`).split('\n')).toEqual(
      ['src/app.py', 'src/app.py', 'venv'].map((path) => join(site.lane, path)),
    );
    const finder = 'python3 -c "import __editable___flat_finder as f; print(f.MAPPING[\'flat\'])"';
    expect(shell(site, finder)).toBe(join(site.lane, 'flat'));
    expect(git(site.lane, 'status', '--porcelain', '--', 'venv')).toBe('');
  });

  test("an active virtualenv lends its packages, and a new requirement goes into the lane's alone", () => {
    const wheels = writeFiles(tempFolder(), {
      'extra.py': '',
      'extra-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: extra\nVersion: 1.0\n',
      'extra-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      'extra-1.0.dist-info/RECORD': '',
    });
    const wheel = join(wheels, 'extra-1.0-py3-none-any.whl');
    execaSync('python3', ['-m', 'zipfile', '-c', wheel, 'extra.py', 'extra-1.0.dist-info'], { cwd: wheels });
    const [checkout, active] = [repository({ ...APP, 'requirements.txt': 'helper\n' }), tempFolder()];
    const packages = virtualenv(active, checkout, { hasPip: false });
    process.env = { ...env, VIRTUAL_ENV: active, PATH: `${active}/bin:${env.PATH}` };
    const site = laneOf(checkout);
    writeFiles(site.lane, { 'requirements.txt': `helper\n${wheel}\n` });
    setUp(site);
    expect(shell(site, 'python3 -c "import extra" && helper')).toBe(join(site.lane, 'src/app.py'));
    expect(readdirSync(packages)).not.toContain('extra.py');
  });

  test('a package that the project does not declare is not lent, unless a declared one needs it', () => {
    const checkout = repository({ ...APP, 'requirements.txt': 'Web_Kit[fast]\n' });
    const packages = virtualenv(join(checkout, '.venv'), checkout);
    const needs = {
      web_kit: ['needed', 'quick; extra == "fast"', 'drawing; extra == "plots"'],
      ...{ needed: [], quick: [], drawing: [], stray: [], pytest_mock: [] },
    };
    for (const [name, requirements] of Object.entries(needs))
      writeFiles(packages, {
        [`${name}/__init__.py`]: '',
        [`${name}-1.0.dist-info/RECORD`]: `${name}/__init__.py,,\n${name}-1.0.dist-info/RECORD,,\n`,
        [`${name}-1.0.dist-info/METADATA`]: [
          `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\nProvides-Extra: fast\n`,
          ...requirements.map((each) => `Requires-Dist: ${each}\n`),
        ].join(''),
      });
    const site = laneOf(checkout);
    setUp(site);
    const found = `for name in ${Object.keys(needs).join(' ')}; do python3 -c "import $name" && echo $name; done`;
    expect(shell(site, found).split('\n')).toEqual(['web_kit', 'needed', 'quick', 'pytest_mock']);
  });

  test('of two projects, a command gets the virtualenv of the one that it runs in', () => {
    const lane = writeFiles(tempFolder(), { 'api/requirements.txt': '', 'worker/requirements.txt': '' });
    const { VIRTUAL_ENV } = laneEnv({ checkout: undefined, lane, folder: '' }, {}, join(lane, 'worker'));
    expect(VIRTUAL_ENV).toBe(join(lane, 'worker/.venv'));
  });

  test('a source folder that was made into a virtualenv keeps its code', () => {
    const checkout = repository(APP);
    virtualenv(join(checkout, 'src'), checkout);
    const site = laneOf(checkout);
    setUp(site);
    expect(git(site.lane, 'status', '--porcelain')).toBe('');
  });

  test('an edit of the same size in the same second is what gets imported', () => {
    const write = (value: number) => `echo "A = ${value}" > app.py; touch -t 202001010000 app.py`;
    const print = 'python3 -c "import app; print(app.A)"';
    expect(shell(laneOf(repository({})), [write(1), print, write(2), print].join('; '))).toBe('1\n2');
  });

  test('a requirement that cannot be installed fails the set-up', () => {
    const site = laneOf(repository({ 'requirements.txt': './missing.whl' }));
    expect(() => setUp(site)).toThrow(/missing\.whl/);
  });

  test("the user's own set-up command runs in the lane's virtualenv, each time a fresh one", () => {
    const site = laneOf(repository({ 'requirements.txt': '' }));
    const command = 'python3 -c "import sys; print(sys.prefix)"';
    setUp(site, 'touch .venv/stale');
    expect(setUp(site, command)).toBe(join(site.lane, '.venv'));
    expect(existsSync(join(site.lane, '.venv/stale'))).toBe(false);
  });
});
