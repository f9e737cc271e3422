import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { awaitJob, runJob, stopJob } from '../../../src/lib/process/job.js';
import { listOpenJobs, readJob, saveJob } from '../../../src/lib/process/records.js';
import type { JobSpec } from '../../../src/lib/process/types.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { until } from '../../support/project.js';
import { agentJob, isRunning, pidIn, shellJob, startCaller } from './support.js';

const WAITING = 'echo begun; echo $PPID > supervisor; echo $$ > pid; until [ -e go ]; do sleep 0.02; done; echo ended';

async function orphan(spec: JobSpec) {
  const caller = startCaller(spec);
  const pids = { supervisor: await pidIn(spec, 'supervisor'), pid: await pidIn(spec, 'pid') };
  caller.kill('SIGKILL');
  await once(caller, 'close');
  return pids;
}

describe('when the caller goes', () => {
  test('it exits by itself after its job, and so does the supervisor', async () => {
    const spec = shellJob('echo $PPID > supervisor');
    expect(await text(startCaller(spec).stdout)).toBe('exited\n');
    const supervisor = await pidIn(spec, 'supervisor');
    await until(() => !isRunning(supervisor));
  });

  test('its job carries on through a hang-up, and a later process gets the report', async () => {
    const spec = agentJob(WAITING);
    const { supervisor } = await orphan(spec);
    process.kill(supervisor, 'SIGHUP');
    process.kill(supervisor, 'SIGINT');
    expect(listOpenJobs(spec.owner)).toEqual([spec.folder]);
    const result = awaitJob(spec.folder);
    writeFiles(spec.cwd, { go: '' });
    expect(await result).toMatchObject({ end: 'exited', report: { statement: { outcome: 'finished' } } });
    await until(() => !isRunning(supervisor));
  });

  test('a later process gets the report although the record is damaged', async () => {
    const spec = agentJob(WAITING);
    await orphan(spec);
    writeFiles(spec.folder, { 'job.json': '{"folder":' });
    const result = awaitJob(spec.folder);
    writeFiles(spec.cwd, { go: '' });
    expect(await result).toMatchObject({ end: 'exited', report: { statement: { outcome: 'finished' } } });
  });

  test('a later process can stop its job although the record is empty', async () => {
    const spec = shellJob(WAITING);
    const { pid } = await orphan(spec);
    writeFiles(spec.folder, { 'job.json': '' });
    await stopJob(spec.folder);
    expect(isRunning(pid)).toBe(false);
  });

  test('its job keeps its time limit', async () => {
    const spec = shellJob(WAITING, { timeoutMs: 1000 });
    const { pid } = await orphan(spec);
    await until(() => !isRunning(pid));
    expect((await awaitJob(spec.folder)).end).toBe('timeout');
  });

  test('a job that was still on its way never starts once it is called lost', async () => {
    const spec = shellJob('touch ran');
    await once(startCaller(spec, 'die'), 'exit');
    const { end } = await awaitJob(spec.folder);
    await sleep(1000);
    expect([end, existsSync(join(spec.cwd, 'ran'))]).toEqual(end === 'lost' ? ['lost', false] : ['exited', true]);
  });
});

describe('when the supervisor goes', () => {
  test.each([
    ['SIGKILL', 'lost'],
    ['SIGTERM', 'killed'],
  ])('by %s, the job is %s and the next gets a new supervisor', async (signal, end) => {
    const spec = shellJob(WAITING);
    const result = runJob(spec);
    const pid = await pidIn(spec, 'pid');
    process.kill(await pidIn(spec, 'supervisor'), signal);
    expect((await result).end).toBe(end);
    expect(isRunning(pid)).toBe(false);
    expect((await runJob(shellJob('true'))).end).toBe('exited');
  });

  test("with its caller, a later process ends the job and removes the agent's result file", async () => {
    const spec = agentJob(`echo {} > result.json; ${WAITING}`);
    const { supervisor, pid } = await orphan(spec);
    process.kill(supervisor, 'SIGKILL');
    expect((await awaitJob(spec.folder)).end).toBe('lost');
    expect(isRunning(pid)).toBe(false);
    expect(existsSync(spec.agent!.resultFile)).toBe(false);
  });

  test('a reused pid is not signalled', async () => {
    const spec = shellJob(WAITING);
    const { supervisor } = await orphan(spec);
    process.kill(supervisor, 'SIGKILL');
    const stranger = spawn('sleep', ['100'], { detached: true });
    saveJob({ ...readJob(spec.folder)!, rootProcess: { pid: stranger.pid!, started: '1@an-earlier-boot' } });
    expect((await awaitJob(spec.folder)).end).toBe('lost');
    expect(isRunning(stranger.pid!)).toBe(true);
    stranger.kill();
  });

  test('a suspended supervisor does not hold up a stop', async () => {
    const spec = shellJob(WAITING);
    const { supervisor, pid } = await orphan(spec);
    process.kill(supervisor, 'SIGSTOP');
    await stopJob(spec.folder);
    expect(isRunning(pid)).toBe(false);
    process.kill(supervisor, 'SIGCONT');
    await until(() => !isRunning(supervisor));
    expect((await awaitJob(spec.folder)).end).toBe('stopped');
  });
});

test('a job whose records a power cut left empty is lost', async () => {
  const folder = writeFiles(tempFolder(), { 'job.json': '', 'job-result.json': '' });
  expect((await awaitJob(folder)).end).toBe('lost');
});

test('a job that never was is lost', async () => {
  const folder = join(tempFolder(), 'none');
  expect((await awaitJob(folder)).end).toBe('lost');
  expect(existsSync(folder)).toBe(false);
});

(existsSync('/dev/full') ? test : test.skip)('a full disk ends the job, not the supervisor', async () => {
  const spec = shellJob(WAITING.replace('echo begun; ', '').replace('until', 'echo word; until'), { log: '/dev/full' });
  await expect(runJob(spec)).rejects.toMatchObject({ code: 'ENOSPC' });
  expect(isRunning(await pidIn(spec, 'pid'))).toBe(false);
  expect((await runJob(shellJob('echo $PPID'))).tail).toBe(String(await pidIn(spec, 'supervisor')));
});
