import { existsSync, mkdirSync, readFileSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { findSetup } from '../../../src/workspace/lanes/setup/install-command.js';
import { saveUncommitted } from '../../../src/workspace/lanes/save-uncommitted.js';
import { provisionLane } from '../../../src/workspace/lanes/setup/provision.js';
import { laneEnv } from '../../../src/workspace/lanes/setup/env.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { commit, git, laneOf, repository } from '../support.js';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const HOOK = '#!/bin/sh\nexit 1\n';

test('env files and local settings are copied, once', async () => {
  const checkout = repository(
    { '.gitignore': '.env\n.npmrc\nprivate\nnotes.txt', '.env.test': 'A=committed' },
    {
      '.env': 'A=1',
      '.env.test': 'A=edited',
      'api/.env.local': 'B=2',
      'private/.env': 'C=3',
      '.npmrc': '',
      'notes.txt': '',
    },
  );
  const site = laneOf(checkout);
  const setup = await provisionLane(site);
  expect(setup.copied.toSorted()).toEqual(['.env', '.npmrc', 'api/.env.local', 'private/.env']);
  expect([read(site.lane, 'api/.env.local'), read(site.lane, '.env.test')]).toEqual(['B=2', 'A=committed']);

  writeFiles(site.lane, { '.env': 'A=lane' });
  expect(await provisionLane(site)).toEqual(setup);
  expect(read(site.lane, '.env')).toBe('A=lane');
});

test('an env file that is a link becomes a file, so that no edit passes through', async () => {
  const checkout = repository({}, { secrets: 'A=1' });
  symlinkSync(join(checkout, 'secrets'), join(checkout, '.env'));
  const site = laneOf(checkout);
  await provisionLane(site);
  writeFiles(site.lane, { '.env': 'A=2' });
  expect(read(checkout, 'secrets')).toBe('A=1');
});

describe('hooks', () => {
  test("git's own are copied beside the lane, with links led into it", async () => {
    const checkout = repository({ 'scripts/check': HOOK }, { '.git/hooks/commit-msg': HOOK });
    symlinkSync('../../scripts/check', join(checkout, '.git/hooks/pre-commit'));
    const site = laneOf(checkout);
    const { hooksPath } = await provisionLane(site);
    expect(statSync(join(hooksPath!, 'commit-msg')).mode & 0o100).toBeTruthy();
    expect(realpathSync(join(hooksPath!, 'pre-commit'))).toBe(join(site.lane, 'scripts/check'));
  });

  test.each(['relative', 'absolute'])("an %s path in the checkout becomes the lane's", async (form) => {
    const checkout = repository(
      { '.husky/pre-commit': 'a' },
      { '.husky/_/.gitignore': '*', '.husky/_/pre-commit': HOOK },
    );
    git(checkout, 'config', 'core.hooksPath', join(form === 'absolute' ? checkout : '', '.husky/_'));
    const site = laneOf(checkout);
    expect(await provisionLane(site)).toEqual({ copied: ['.husky/_'], hooksPath: '.husky/_' });
    expect(read(site.lane, '.husky/_/pre-commit')).toBe(HOOK);
  });

  test('a path outside the checkout is used as it is', async () => {
    const [checkout, hooks] = [repository({}), tempFolder()];
    git(checkout, 'config', 'core.hooksPath', hooks);
    expect(await provisionLane(laneOf(checkout))).toEqual({ copied: [], hooksPath: hooks });
  });
});

describe('dependencies', () => {
  const TRACKED = {
    '.gitignore': 'node_modules\nvendor\n.venv',
    'package.json': { workspaces: ['packages/*'], dependencies: { a: '1' } },
    'package-lock.json': { packages: { 'node_modules/a': { version: '1.0.0' } } },
    'packages/ui/package.json': { name: 'ui' },
    'composer.lock': '{}',
  };
  const INSTALLED = {
    'node_modules/a/package.json': { version: '1.0.0' },
    'packages/ui/node_modules/b/index.js': '',
    'vendor/autoload.php': '',
  };

  test("are the lane's own, and lead nowhere into the checkout", async () => {
    const checkout = repository(TRACKED, INSTALLED);
    writeFiles(checkout, { 'node_modules/.bin/a': `#!/bin/sh\nNODE_PATH="${checkout}/node_modules"`, '../lib/x': '' });
    symlinkSync('../packages/ui', join(checkout, 'node_modules/relative'));
    symlinkSync(join(checkout, 'packages/ui'), join(checkout, 'node_modules/absolute'));
    symlinkSync('../../lib', join(checkout, 'node_modules/outside'));
    const site = laneOf(checkout);
    const { copied, setupDone } = await provisionLane(site);

    expect(copied).toEqual(['node_modules', 'packages/ui/node_modules', 'vendor']);
    expect(setupDone).toBe(findSetup(site, undefined)!.fingerprint);
    const targets = ['relative', 'absolute', 'outside'].map((name) =>
      realpathSync(join(site.lane, 'node_modules', name)),
    );
    expect(targets).toEqual([join(site.lane, 'packages/ui'), join(site.lane, 'packages/ui'), join(checkout, '../lib')]);
    expect(read(site.lane, 'node_modules/.bin/a')).toContain(`${site.lane}/node_modules`);
    expect(statSync(join(site.lane, 'node_modules/a/package.json')).nlink).toBe(1);
  });

  test('are not copied for another lockfile', async () => {
    const site = laneOf(repository(TRACKED, { ...INSTALLED, 'package-lock.json': {}, 'composer.lock': '' }));
    expect(await provisionLane(site)).toEqual({ copied: [] });
  });

  test('still need set-up when the user has not installed since the lockfile changed', async () => {
    const site = laneOf(repository(TRACKED, { 'node_modules/a/package.json': { version: '0.9.0' } }));
    expect(await provisionLane(site)).toEqual({ copied: ['node_modules'] });
  });

  test('never include a virtualenv', async () => {
    const site = laneOf(repository({}, { '.venv/pyvenv.cfg': '', '.env/pyvenv.cfg': '' }));
    expect(await provisionLane(site)).toEqual({ copied: [] });
  });
});

test("the environment leads into the lane and says nothing of the user's repository", () => {
  const checkout = repository({ 'src/a.py': '' });
  mkdirSync(join(checkout, 'tools'));
  const site = laneOf(checkout);
  const env = laneEnv(site, {
    PATH: `${checkout}/node_modules/.bin:${checkout}/tools:${checkout}-other:/bin`,
    PYTHONPATH: `${checkout}/src`,
    GIT_DIR: '.git',
    GIT_AUTHOR_NAME: 'Test',
    npm_config_local_prefix: checkout,
    npm_lifecycle_event: 'demo',
    npm_config_registry: 'mine',
  });
  expect(env).toEqual({
    PATH: `${site.lane}/node_modules/.bin:${checkout}/tools:${checkout}-other:/bin`,
    PYTHONPATH: `${site.lane}/src`,
    PYTHONDONTWRITEBYTECODE: '1',
    GIT_AUTHOR_NAME: 'Test',
    npm_config_registry: 'mine',
  });
});

test('salvage saves what exists only in the lane, and nothing that can be made again', async () => {
  const checkout = repository({ '.gitignore': 'dist\nnode_modules\ndata\n.env' }, { '.env': 'A=1', 'api/.env': 'B=1' });
  const site = laneOf(checkout);
  const setup = await provisionLane(site);
  const into = join(tempFolder(), 'kept');
  expect(await saveUncommitted(site, setup, into)).toEqual([]);
  expect(existsSync(into)).toBe(false);

  commit(site.lane, { 'a.js': '' });
  const made = { 'dist/a.js': '', 'node_modules/a/a.js': '', 'data/__pycache__/a.pyc': '' };
  writeFiles(site.lane, { ...made, '.env': 'A=2', '.env.local': 'C=1', 'data/seed.sql': 'rows' });
  expect(await saveUncommitted(site, setup, into)).toEqual(['.env', '.env.local', 'data/seed.sql']);
  expect([read(into, '.env'), read(into, 'data/seed.sql')]).toEqual(['A=2', 'rows']);
});
