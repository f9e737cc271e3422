import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { bootId } from '../../../src/lib/process/boot-id.js';
import { withGitStopSignal } from '../../../src/workspace/git/deadline.js';
import { Checkout } from '../../../src/workspace/git/user-checkout.js';
import { isRunning } from '../../lib/process/support.js';
import { tempFolder, writeFiles, type Files } from '../../support/folders.js';
import { commit, git, repository } from '../support.js';
import { hangingProgram, open } from './support.js';

beforeEach(() => void (process.env.RALPH_HOME = tempFolder()));

/** A checkout of `before`, and a later commit that holds `after` alone. */
async function behind(before: Files, after: Files) {
  const root = repository(before);
  const from = git(root, 'rev-parse', 'HEAD');
  git(root, 'rm', '-rq', '.');
  const to = commit(root, after);
  git(root, 'reset', '-q', '--hard', from);
  const checkout = new Checkout(await open(root));
  return {
    root,
    to,
    checkout,
    status: () => git(root, 'status', '--porcelain', '-uall'),
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    leaveIntent: (boot = bootId()) =>
      writeFiles(checkout.records, { 'intent.json': { branch: 'main', from, to, boot } }),
  };
}

describe.each<[string, Files, Files, string]>([
  ['a file becomes a folder', { config: 'old' }, { 'config/deep/main': 'new' }, 'config/mine'],
  ['a folder becomes a file', { 'config/deep/main': 'old' }, { config: 'new' }, 'config'],
])('when %s', (_, before, after, usersFile) => {
  test('the checkout follows', async () => {
    const { checkout, to, status, read } = await behind(before, after);
    expect(await checkout.fastForward('main', to, [])).toBeUndefined();
    expect([status(), ...Object.keys(after).map(read)]).toEqual(['', 'new']);
  });

  test('an update that was killed is undone', async () => {
    const { root, checkout, status, leaveIntent } = await behind(before, after);
    rmSync(join(root, 'config'), { recursive: true });
    writeFiles(root, after);
    leaveIntent();
    await checkout.recover();
    expect(status()).toBe('');
  });

  test('what the user wrote since the kill is kept', async () => {
    const { root, checkout, read, leaveIntent } = await behind(before, after);
    rmSync(join(root, 'config'), { recursive: true });
    writeFiles(root, { ...after, [usersFile]: 'mine' });
    leaveIntent();
    await checkout.recover();
    expect(read(usersFile)).toBe('mine');
  });
});

test('a killed update is undone where line endings are converted', async () => {
  const attributes = { '.gitattributes': '*.txt text eol=crlf' };
  const { root, checkout, status, leaveIntent } = await behind(attributes, { ...attributes, 'a.txt': 'one\n' });
  writeFiles(root, { 'a.txt': 'one\r\n' });
  leaveIntent();
  await checkout.recover();
  expect(status()).toBe('');
});

test.each([
  ['written again after a power cut', 'an earlier boot', 'new'],
  ["the user's own without one", bootId(), ''],
])('an emptied file of a finished update is %s', async (_, boot, content) => {
  const { root, to, checkout, read, leaveIntent } = await behind({ file: 'old' }, { file: 'new' });
  git(root, 'merge', '-q', to);
  writeFiles(root, { file: '' });
  leaveIntent(boot);
  await checkout.recover();
  expect(read('file')).toBe(content);
});

test.each(['', '{"branch":"ma'])('a record cut to %j leaves no lock in the way', async (record) => {
  const { root, to, checkout } = await behind({ file: 'old' }, { file: 'new' });
  writeFiles(checkout.records, { 'intent.json': record });
  writeFiles(root, { '.git/index.lock': '', '.git/refs/heads/main.lock': '' });
  expect(await checkout.fastForward('main', to, [])).toBeUndefined();
  expect(existsSync(join(checkout.records, 'intent.json'))).toBe(false);
});

test('a stop during an update that hangs leaves the checkout as it was', async () => {
  const attributes = { '.gitattributes': '*.bin filter=slow' };
  const { root, to, checkout, status } = await behind(attributes, { ...attributes, 'a.txt': 'a', 'b.bin': 'b' });
  const filter = hangingProgram();
  git(root, 'config', 'filter.slow.smudge', filter.path);
  const stop = new AbortController();
  void filter.started().then(() => stop.abort());
  expect(await withGitStopSignal(stop.signal, () => checkout.fastForward('main', to, []))).toMatch(/the run stopped/);
  expect([status(), ...filter.pids().map(isRunning)]).toEqual(['', false]);
});

test('a command that is killed before it can remove its lock leaves none in the checkout', async () => {
  const attributes = { '.gitattributes': '*.bin filter=slow' };
  const { root, to, checkout, status } = await behind(attributes, { ...attributes, 'a.txt': 'a', 'b.bin': 'b' });
  const filter = hangingProgram();
  git(root, 'branch', 'next', to);
  // Git removes only the locks that it has taken so far, so this one stays as after SIGKILL.
  git(root, 'config', 'filter.slow.smudge', `touch .git/HEAD.lock; ${filter.path}`);
  const stop = new AbortController();
  void filter.started().then(() => stop.abort());
  await expect(withGitStopSignal(stop.signal, () => checkout.switchTo('next'))).rejects.toThrow(/the run stopped/);
  expect([status(), existsSync(join(root, '.git/HEAD.lock'))]).toEqual(['', false]);
});

test("the lock of the user's own git is left alone, and so is their edit", async () => {
  const { root, to, checkout, read } = await behind({ plan: 'old' }, { plan: 'edited' });
  writeFiles(root, { plan: 'edited', '.git/index.lock': 'theirs' });
  expect(await checkout.fastForward('main', to, ['plan'])).toContain('index.lock');
  await checkout.recover();
  expect([read('.git/index.lock'), read('plan')]).toEqual(['theirs', 'edited']);
});
