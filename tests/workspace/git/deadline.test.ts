import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { BatchProcess } from '../../../src/workspace/git/batch-process.js';
import { withGitStopSignal } from '../../../src/workspace/git/deadline.js';
import { GitStoppedError, GitTimeoutError } from '../../../src/workspace/git/errors.js';
import { Git } from '../../../src/workspace/git/git.js';
import { readWithSimpleGit } from '../../../src/workspace/git/plain-reads.js';
import { isRunning } from '../../lib/process/support.js';
import { writeFiles } from '../../support/folders.js';
import { git, repository } from '../support.js';
import { hangingProgram } from './support.js';

function withHangingFilter() {
  const filter = hangingProgram();
  const root = repository({ '.gitattributes': '*.bin filter=slow', 'a.bin': 'one', 'b.txt': 'text' });
  for (const way of ['clean', 'smudge']) git(root, 'config', `filter.slow.${way}`, filter.path);
  return { root: writeFiles(root, { 'a.bin': 'two' }), filter };
}

test('a command that passes its deadline ends with its filter, and leaves no lock', async () => {
  const { root, filter } = withHangingFilter();
  await expect(new Git(root, { timeoutMs: 2000 }).run(['add', 'a.bin'])).rejects.toThrow(GitTimeoutError);
  expect(filter.pids().map(isRunning)).toEqual([false]);
  expect(existsSync(join(root, '.git/index.lock'))).toBe(false);
});

test('a batch process that passes its deadline ends with its filter, and the next request is answered', async () => {
  const { root, filter } = withHangingFilter();
  const batch = new BatchProcess(new Git(root, { timeoutMs: 2000 }), ['hash-object', '--stdin-paths']);
  await expect(batch.ask('a.bin\n', () => 41)).rejects.toThrow('git hash-object failed: it did not finish within 2s.');
  expect(filter.pids().map(isRunning)).toEqual([false]);
  expect(String(await batch.ask('b.txt\n', () => 41)).trim()).toBe(git(root, 'rev-parse', 'HEAD:b.txt'));
  batch.close();
});

test('a stop ends the command that hangs and never starts it again, while others still run', async () => {
  const { root, filter } = withHangingFilter();
  const stop = new AbortController();
  void filter.started().then(() => stop.abort());
  await withGitStopSignal(stop.signal, async () => {
    await expect(new Git(root).run(['add', 'a.bin'])).rejects.toThrow(GitStoppedError);
    await expect(new Git(root).run(['add', 'a.bin'])).rejects.toThrow(GitStoppedError);
    expect(await new Git(root).run(['branch', '--show-current'])).toBe('main');
  });
  expect(filter.pids().map(isRunning)).toEqual([false]);
});

test('a command that begins after the stop is bounded too, also through simple-git', async () => {
  const { root, filter } = withHangingFilter();
  const reading = withGitStopSignal(AbortSignal.abort(), () =>
    readWithSimpleGit(root, 'status', (git) => git.status()),
  );
  await expect(reading).rejects.toThrow(GitStoppedError);
  expect(filter.pids().map(isRunning)).toEqual([false]);
});
