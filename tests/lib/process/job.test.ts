import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { awaitJob, runJob } from '../../../src/lib/process/job.js';
import { listOpenJobs } from '../../../src/lib/process/records.js';
import { writeFiles } from '../../support/folders.js';
import { isRunning, logOf, pidIn, shellJob } from './support.js';

describe('how a job ends', () => {
  test('gives its exit code and output, to the caller and to any later process', async () => {
    const spec = shellJob('cat; sleep 0.1; echo "$GREETING" >&2; exit 3', { input: 'from stdin\n' });
    const result = await runJob({ ...spec, env: { ...spec.env, GREETING: 'héllo' } });
    expect(result).toMatchObject({ end: 'exited', exitCode: 3, tail: 'from stdin\nhéllo' });
    expect(logOf(spec)).toBe('from stdin\nhéllo\n');
    expect(await awaitJob(spec.folder)).toEqual(result);
    expect(listOpenJobs(spec.owner)).toEqual([]);
  });

  test('can open its streams by name', async () => {
    const script = 'cat /dev/stdin > /dev/stdout && sleep 0.1 && echo two > /dev/stderr';
    expect(await runJob(shellJob(script, { input: 'one\n' }))).toMatchObject({ exitCode: 0, tail: 'one\ntwo' });
  });

  test('need not read its input, and finds stdin closed when there is none', async () => {
    expect(await runJob(shellJob('true', { input: 'x'.repeat(1e6) }))).toMatchObject({ exitCode: 0 });
    expect(await runJob(shellJob('cat'))).toMatchObject({ exitCode: 0, tail: '' });
  });

  test.each(['kill -9 $$', "sh -c 'kill -9 $$'; exit $?", "sh -c 'kill $$'; exit $?"])(
    '%s is killed',
    async (script) => {
      expect((await runJob(shellJob(script))).end).toBe('killed');
    },
  );

  test.each([
    [{ argv: ['no-such-program'] }, 'Cannot run no-such-program: it was not found.'],
    [{ argv: ['./plain'] }, 'Cannot run ./plain: it is not executable.'],
    [{ argv: ['sh', 'a\0b'] }, 'null bytes'],
    [{ cwd: '/no/such/folder' }, 'the folder /no/such/folder does not exist'],
  ])('%j cannot be started', async (change, cause) => {
    const spec = shellJob('true');
    writeFiles(spec.cwd, { plain: 'text' });
    expect(await runJob({ ...spec, ...change })).toMatchObject({ end: 'exited', exitCode: 127 });
    expect(logOf(spec)).toContain(cause);
  });

  test('many jobs run side by side', async () => {
    const results = await Promise.all(Array.from({ length: 40 }, (_, n) => runJob(shellJob(`sleep 0.2; echo ${n}`))));
    expect(results.map(({ tail }) => tail)).toEqual(results.map((_, n) => String(n)));
  });

  test('a new job in a folder replaces the one that runs there', async () => {
    const first = shellJob('echo $$ > pid; sleep 100');
    const firstResult = runJob(first);
    const pid = await pidIn(first, 'pid');
    expect(await runJob({ ...first, argv: ['echo', 'second'] })).toMatchObject({ end: 'exited', tail: 'second' });
    expect((await firstResult).end).toBe('stopped');
    expect(isRunning(pid)).toBe(false);
  });
});

describe('limits', () => {
  test('total time ends a job that keeps talking', async () => {
    const spec = shellJob('while :; do echo busy; sleep 0.05; done', { timeoutMs: 600, idleTimeoutMs: 5000 });
    expect(await runJob(spec)).toMatchObject({ end: 'timeout', tail: expect.stringContaining('busy') });
  });

  test('idle time ends a silent job', async () => {
    expect((await runJob(shellJob('sleep 100', { idleTimeoutMs: 200 }))).end).toBe('idle');
  });

  test('output with no line break is not idleness', async () => {
    const spec = shellJob('for i in $(seq 15); do printf .; sleep 0.1; done', { idleTimeoutMs: 1000 });
    expect((await runJob(spec)).end).toBe('exited');
  });

  test('time asleep does not count', async () => {
    const spec = shellJob('echo $PPID > supervisor; until [ -e go ]; do sleep 0.02; done; sleep 0.2', {
      timeoutMs: 2000,
    });
    const result = runJob(spec);
    const supervisor = await pidIn(spec, 'supervisor');
    process.kill(supervisor, 'SIGSTOP');
    await sleep(2200);
    process.kill(supervisor, 'SIGCONT');
    writeFiles(spec.cwd, { go: '' });
    expect((await result).end).toBe('exited');
  });

  test('an abort lets the job clean up', async () => {
    const spec = shellJob('trap "echo clean > said; exit 0" TERM; echo $$ > pid; while :; do sleep 0.05; done');
    const abort = new AbortController();
    const result = runJob(spec, abort.signal);
    await pidIn(spec, 'pid');
    expect(listOpenJobs(spec.owner)).toEqual([spec.folder]);
    abort.abort();
    expect((await result).end).toBe('stopped');
    expect(readFileSync(join(spec.cwd, 'said'), 'utf8')).toBe('clean\n');
  });

  test('a job that is aborted beforehand never starts', async () => {
    expect(await runJob(shellJob('echo ran'), AbortSignal.abort())).toMatchObject({ end: 'stopped', tail: '' });
  });
});
