import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { GitError, SigningError } from '../../../src/workspace/git/errors.js';
import { isRunning } from '../../lib/process/support.js';
import { tempFolder } from '../../support/folders.js';
import { git, repository } from '../support.js';
import { hangingProgram, open } from './support.js';

function signingWith(program: string) {
  const root = repository({ file: 'text' });
  git(root, 'config', 'commit.gpgSign', 'true');
  git(root, 'config', 'gpg.program', program);
  return open(root);
}

test('a signer that fails is named as the cause, with the cure', async () => {
  const signing = (await signingWith('false')).commitTree('HEAD^{tree}', 'HEAD', 'Sign', 'public');
  await expect(signing).rejects.toThrow(SigningError);
  await expect(signing).rejects.toThrow(/could not be signed: .*gpg failed.*commit\.gpgSign false/);
});

test('a signer that waits is ended', async () => {
  const signer = hangingProgram();
  const signed = Object.assign(await signingWith(signer.path), { signingTimeoutMs: 2000 });
  await expect(signed.commitTree('HEAD^{tree}', 'HEAD', 'Sign', 'public')).rejects.toThrow(SigningError);
  expect(signer.pids().map(isRunning)).toEqual([false]);
});

test("a commit that cannot be made at all is not the signer's fault", async () => {
  await expect((await signingWith('false')).commitTree('nothing', 'HEAD', 'Sign', 'public')).rejects.toThrow(GitError);
});

test('git flushes the objects and the refs that we write', async () => {
  const opened = await open(repository({ file: 'text' }));
  const flushesOf = async (...args: string[]) => {
    const trace = join(tempFolder(), 'trace');
    await opened.git.with({ env: { GIT_TRACE2_EVENT: trace, GIT_TEST_FSYNC: '1' } }).run(args);
    return readFileSync(trace, 'utf8');
  };
  expect(await flushesOf('commit-tree', '-m', 'New', 'HEAD^{tree}')).toContain('hardware-flush');
  expect(await flushesOf('update-ref', 'refs/ralph/tip', 'HEAD')).toContain('hardware-flush');
});
