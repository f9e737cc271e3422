import { existsSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { findPaths } from '../../../src/workspace/lanes/disk.js';
import { writeFiles, type Files } from '../../support/folders.js';
import { commit, git, repository, tarball } from '../support.js';
import { lanesOf, read, run } from './support.js';

const LIST = 'find . -name .git -prune -o -mindepth 1 -print | sort | tr "\\n" " "';

describe("a check's lane", () => {
  test('holds nothing that an agent or an earlier check left', async () => {
    const { check, attempt } = await lanesOf(repository({ '.gitignore': 'dist\nbuild', 'src/a.js': 'a' }));
    const litter = `mkdir -p dist empty src/build node_modules/x; touch dist/a src/build/b .env "$(printf 'odd\\377')"; git init -q inner`;
    await attempt(litter);
    await check(`${litter}; echo b > src/a.js; chmod a-w dist`);
    expect(await check(`${LIST}; cat src/a.js; git status --short`)).toBe('./.gitignore ./src ./src/a.js a');
  });

  test('gets back a folder that a link stood in for, and leaves alone what the link led to', async () => {
    const checkout = repository({ 'src/a.js': 'a' });
    const { check } = await lanesOf(checkout);
    await check('mv src ../elsewhere; echo b > ../elsewhere/a.js; ln -s ../elsewhere src');
    expect(await check('test ! -L src; cat src/a.js ../elsewhere/a.js')).toBe('ab');
  });

  test("keeps Cargo's cache but not its programs, unless it is built from nothing", async () => {
    const { check, pool, prepare } = await lanesOf(repository({ 'Cargo.toml': '' }));
    await check('mkdir -p target/debug/deps; touch target/debug/deps/a.rlib target/debug/app');
    expect(await check('find target -type f')).toBe('target/debug/deps/a.rlib');
    expect(await pool.borrowNew(async (lane) => run(await prepare(lane), 'ls'))).toBe('Cargo.toml');
  });

  test('holds nothing untracked in a submodule', async () => {
    const checkout = repository({});
    git(checkout, 'submodule', 'add', repository({ '.gitignore': 'out', a: '' }), 'lib');
    commit(checkout);
    const { check } = await lanesOf(checkout);
    await check('touch lib/out');
    expect(await check('ls lib')).toBe('a');
  });
});

describe('dependencies', () => {
  const BIG = 'x'.repeat(40_000);
  const project = (more: object = {}, files: Files = {}, local: Files = {}) =>
    repository(
      {
        '.gitignore': 'node_modules\ngenerated',
        'package.json': {
          dependencies: { pad: `file:${tarball('pad', { 'big.js': BIG, 'lib/deep.js': 'deep' })}` },
          ...more,
        },
        ...files,
      },
      local,
    );
  const SUM = 'find node_modules -type f -exec cksum {} + | sort';

  test("are installed once, never taken from the checkout, and shared by agents' lanes alone", async () => {
    const { pool, prepare, check, setUps, head } = await lanesOf(
      project({}, {}, { 'node_modules/stray/index.js': '' }),
    );
    const lanes = await Promise.all([1, 2, 3].map(() => prepare(pool.take(head()))));
    await run(lanes[0]!, 'echo patched | tee node_modules/pad/big.js > node_modules/pad/index.js');

    expect(await check('ls node_modules; cat node_modules/pad/big.js')).toBe(`pad\n${BIG}`);
    expect(read(lanes[1]!.root, 'node_modules/pad/index.js')).not.toContain('patched');
    expect(read((await prepare(lanes[1]!)).root, 'node_modules/pad/big.js')).toBe(BIG);
    expect(setUps).toHaveLength(1);
  });

  test('are put right after a check has touched them, and only where it did', async () => {
    const { check, setUps } = await lanesOf(project());
    const whole = await check(SUM);
    for (const damage of [
      'cp -p node_modules/pad/lib/deep.js ../old; echo -n DEEP > node_modules/pad/lib/deep.js; touch -r ../old node_modules/pad/lib/deep.js',
      'rm node_modules/pad/lib/deep.js',
      'mkdir node_modules/extra; touch node_modules/extra/index.js',
      'mv node_modules/pad node_modules/other',
      'rm -rf node_modules; ln -s .. node_modules',
    ]) {
      await check(damage);
      expect([damage, await check(SUM)]).toEqual([damage, whole]);
    }
    await check('mkdir node_modules/.cache; touch ../before');
    expect(await check('find node_modules -mindepth 1 -cnewer ../before')).toBe('');
    expect(setUps).toHaveLength(1);
  });

  test("follow the commit's manifest", async () => {
    const checkout = project();
    const { check } = await lanesOf(checkout);
    await check('ls node_modules/pad');
    commit(checkout, { 'package.json': {} });
    expect(await check('ls')).toBe('package.json');
  });

  test("what an install script generates follows the commit's sources, in node_modules too", async () => {
    const postinstall =
      'mkdir -p generated node_modules/.client && cp schema/* generated && cp schema/* node_modules/.client';
    const checkout = project({ scripts: { postinstall } }, { 'schema/old': '' });
    const { check, setUps } = await lanesOf(checkout);
    const list = 'echo generated/* node_modules/.client/*; git status --short';
    expect(await check(list)).toBe('generated/old node_modules/.client/old');
    git(checkout, 'mv', 'schema/old', 'schema/new');
    commit(checkout);
    expect(await check(list)).toBe('generated/new node_modules/.client/new');
    expect(setUps.filter((label) => label.startsWith('npm install'))).toHaveLength(1);
  });

  test('that name the lane where they were installed name the one that has them', async () => {
    const setup =
      '[ -e node_modules ] || { mkdir node_modules; pwd > node_modules/where; ln -s "$PWD/package.json" node_modules/link; }';
    const { pool, prepare, head } = await lanesOf(project(), { setup });
    const lane = await prepare(pool.take(head()));
    expect(await run(lane, 'cat node_modules/where; readlink node_modules/link')).toBe(
      `${lane.root}\n${lane.root}/package.json`,
    );
  });

  test('serve the next worker, unless a file of theirs was cut short', async () => {
    const checkout = project();
    const { check, home } = await lanesOf(checkout);
    await check('true');
    const second = await lanesOf(checkout, { home });
    await second.check('true');
    expect(second.setUps).toEqual([]);

    for (const path of await findPaths(home, [''], ['-name', 'big.js'])) truncateSync(join(home, path));
    expect(await (await lanesOf(checkout, { home })).check('cat node_modules/pad/big.js')).toBe(BIG);
  });
});

test("what set-up changes is not taken for an agent's work, and leaves no stale index", async () => {
  const checkout = repository({ 'version.txt': '1' });
  const { attempt } = await lanesOf(checkout, { setup: 'echo 2 > version.txt; touch made' });
  expect(await attempt('git diff-files --quiet')).toMatchObject({ changed: [] });
});

test('a file that was written again as it was leaves the next agent no stale index', async () => {
  const { attempt } = await lanesOf(repository({ 'version.txt': '1' }));
  await attempt('printf 1 > version.txt; touch -t 202001010000 version.txt');
  expect(await attempt('git diff-files --quiet')).toMatchObject({ changed: [] });
});

test.each<[string, Files]>([
  ['a reboot', { 'lane.json': { boot: 'another', copied: [] } }],
  ['a damaged record', { 'lane.json': '{"boot' }],
  ['a damaged index', { index: 'DIRC' }],
])('after %s the lane is built again, its caches too', async (_, damage) => {
  const checkout = repository({ 'settings.gradle': 'whole' });
  const { pool, prepare, home, head } = await lanesOf(checkout);
  const lane = await pool.borrow(head(), prepare);
  writeFiles(lane.root, { '.gradle/cache': '' });
  writeFiles(lane.home, damage);
  expect(await (await lanesOf(checkout, { home })).check('ls -A; cat settings.gradle')).toBe(
    '.git\nsettings.gradle\nwhole',
  );
});

test('no lane is left once all are removed', async () => {
  const { pool, home, attempt, check } = await lanesOf(repository({}, { '.env': 'A=1' }));
  await Promise.all([attempt('true'), check('true')]);
  expect(statSync(home).mode & 0o077).toBe(0);
  expect(await pool.removeAll(join(home, '../kept'))).toEqual([]);
  expect(existsSync(home)).toBe(false);
});
