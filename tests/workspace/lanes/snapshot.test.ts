import { generateKeyPairSync } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { summarizePaths } from '../../../src/workspace/lanes/ignored-files.js';
import { holdsCredentials } from '../../../src/workspace/lanes/secret-files.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { git, repository } from '../support.js';
import { lanesOf, read } from './support.js';

const RANDOM = 'q8Zr2mK4vT7xW1pL9sD3';

test('ignored files are saved with their attempt, and come back for its task alone', async () => {
  const checkout = repository(
    { '.gitignore': 'build\ngenerated\nnode_modules\n.env' },
    { '.env': 'A=1', 'api/.env': 'B=1' },
  );
  const { attempt } = await lanesOf(checkout, { setup: 'mkdir generated; touch generated/api.js' });
  const first = await attempt(
    'mkdir -p src/build node_modules/a; echo only > src/build/plan.js; touch node_modules/a/a.js; echo A=2 > .env',
  );
  expect(first).toMatchObject({ changed: [], ignored: ['.env', 'src/build/plan.js'] });

  expect(await attempt('cat .env; test ! -e src')).toMatchObject({ output: 'A=1', ignored: [] });
  const second = await attempt('cat .env src/build/plan.js', first.carryOver);
  expect(second).toMatchObject({ output: 'A=2\nonly', ignored: first.ignored });
  expect(read(second.carryOver, 'src/build/plan.js')).toBe('only\n');
});

test('a file is held back for what it holds, not for its name', async () => {
  const { attempt } = await lanesOf(repository({}));
  const work = await attempt(`echo PORT=3000 > basic.env; echo title > menu.key; echo API_TOKEN=${RANDOM} > prod.env`);
  expect(work.changed).toEqual(['basic.env', 'menu.key']);
  expect(work.withheld).toEqual([{ path: 'prod.env', violation: 'key', keptIn: work.carryOver }]);
  expect(read(work.carryOver, 'prod.env')).toContain(RANDOM);
});

test.each<[string, string | Buffer, boolean]>([
  ['.env', `export DATABASE_URL=postgres://app:${RANDOM}@db/app`, true],
  ['.env', 'API_KEY=changeme\nHOST=localhost', false],
  ['.netrc', `machine example.com login me password ${RANDOM}`, true],
  ['.pgpass', `db:5432:app:me:${RANDOM}`, true],
  ['credentials.json', `{ "client_secret": "${RANDOM}" }`, true],
  ['credentials.json', '{ "title": "Sign in" }', false],
  ['config/master.key', '5f2b8c9d0e1a47b3c6d8e9f0a1b2c3d4\n', true],
  ['server.key', generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'der' }), true],
  ['slides.key', Buffer.from('504b0304', 'hex'), false],
])('%s holds credentials or does not (%#)', (path, content, expected) => {
  expect(holdsCredentials(path, Buffer.from(content))).toBe(expected);
});

test('a file too large for a git host is kept and not committed', async () => {
  const { attempt } = await lanesOf(repository({}));
  const work = await attempt('touch note; dd if=/dev/null of=dump.bin bs=1048576 seek=101 2>/dev/null');
  expect(work).toMatchObject({ changed: ['note'], withheld: [{ path: 'dump.bin', violation: 'large' }] });
  expect(existsSync(join(work.carryOver, 'dump.bin'))).toBe(true);
});

test.each([
  ['a file becomes a folder', 'rm file; mkdir file; touch file/a', 'file/a folder/a other/a'],
  ['a folder becomes a file', 'rm -r folder; touch folder', 'file folder other/a'],
  ['a folder becomes a link', 'rm -r folder; ln -s other folder', 'file folder other/a'],
])('%s', async (_, script, expected) => {
  const checkout = repository({ file: '', 'folder/a': '', 'other/a': '' });
  const { attempt, check } = await lanesOf(checkout);
  const { commit } = await attempt(script);
  await check('true');
  expect(await check('echo $(git ls-files) $(git status --short)', commit)).toBe(expected);
});

test('a lane that the last release left in the middle of an attempt is found, saved and never used again', async () => {
  const checkout = repository({ '.gitignore': '*.db', a: 'old' });
  const oldHome = writeFiles(tempFolder(), {
    '1/furnishings.json': { copied: ['node_modules'] },
    '1/ignored.json': { found: [], made: ['aside.db'] },
    '1/aside/aside.db': 'aside',
    "1/files/an app's $name/.gitignore": '*.db',
    "1/files/an app's $name/a": 'new',
    "1/files/an app's $name/made.db": 'made',
  });
  const { pool, snapshot, head } = await lanesOf(checkout, { oldHome, reserved: [1] });
  const lane = pool.get(1);
  expect(lane.isIntact).toBe(true);
  const work = await snapshot(lane);
  expect([git(checkout, 'show', `${work.commit}:a`), work.ignored]).toEqual(['new', ['made.db']]);

  pool.release(lane);
  expect(pool.take(head()).number).toBe(2);
  expect(await pool.removeAll(tempFolder())).toEqual(['aside.db', 'made.db']);
  expect(existsSync(lane.home)).toBe(false);
});

test('a folder stands for the many files in it', () => {
  const many = Array.from({ length: 20 }, (_, at) => `web/dist/${at}.js`);
  expect(summarizePaths(['src/build/plan.js', ...many])).toEqual(['src/build/plan.js', 'web/dist/']);
});
