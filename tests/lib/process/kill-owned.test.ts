import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, test } from '@jest/globals';
import { awaitJob, runJob } from '../../../src/lib/process/job.js';
import { killOwned, ownerEnv } from '../../../src/lib/process/kill-owned.js';
import { psTable } from '../../../src/lib/process/table-ps.js';
import { packageFile } from '../../../src/lib/files.js';
import { until } from '../../support/project.js';
import { isRunning, pidIn, shellJob, startCaller } from './support.js';

/** Starts `sleep` in a session of its own. macOS has no setsid command. */
const daemon = (env = 'process.env') =>
  `"$NODE" -e 'const c = child_process.spawn("/bin/sleep", ["100"], { detached: true, stdio: "inherit", env: ${env} });
    fs.writeFileSync("pid", String(c.pid)); c.unref(); if (process.argv[1]) setTimeout(() => {}, 1e5)'`;

describe('nothing outlives its job', () => {
  test.each([
    ['holds stdout', 'sleep 100 & echo $! > pid'],
    ['ignores SIGTERM', "trap '' TERM; sleep 100 & echo $! > pid"],
    ['is suspended', 'sleep 100 & echo $! > pid; kill -STOP $!'],
    ['has its own session', daemon()],
    ['has no environment', 'env -i sleep 100 & echo $! > pid; sleep 0.1'],
  ])('a child that %s', async (_, script) => {
    const spec = shellJob(script);
    expect(await runJob(spec)).toMatchObject({ end: 'exited', exitCode: 0 });
    expect(isRunning(await pidIn(spec, 'pid'))).toBe(false);
  });

  test('a child with neither session nor environment, found through its parent', async () => {
    const spec = shellJob(`${daemon('{}')} stay`);
    const abort = new AbortController();
    const result = runJob(spec, abort.signal);
    const pid = await pidIn(spec, 'pid');
    abort.abort();
    expect((await result).end).toBe('stopped');
    expect(isRunning(pid)).toBe(false);
  });

  test('the jobs of a run inside the job, and their supervisor', async () => {
    const inner = shellJob('echo $PPID > supervisor; echo $$ > pid; exec sleep 100');
    const outer = shellJob('');
    const argv = [process.execPath, '--import', 'tsx', 'tests/lib/process/caller.ts', JSON.stringify(inner)] as const;
    const abort = new AbortController();
    const result = runJob({ ...outer, argv: [...argv], cwd: packageFile(), env: process.env }, abort.signal);
    const pids = [await pidIn(inner, 'supervisor'), await pidIn(inner, 'pid')];
    abort.abort();
    await result;
    expect(pids.filter(isRunning)).toEqual([]);
  });
});

describe('killOwned', () => {
  test("ends an owner's jobs and direct children with no caller alive, and nobody else's", async () => {
    const spec = shellJob("trap '' TERM; echo $$ > pid; exec env -i sleep 100");
    const caller = startCaller(spec);
    const pid = await pidIn(spec, 'pid');
    caller.kill('SIGKILL');
    const direct = spawn('sleep', ['100'], { env: { ...process.env, ...ownerEnv(spec.owner) } });
    const neighbour = spawn('sleep', ['100'], { env: { ...process.env, ...ownerEnv(`${spec.owner}-2`) } });
    const unmarked = spawn('sleep', ['100']);

    await killOwned(spec.owner);
    expect([pid, direct.pid!, neighbour.pid!, unmarked.pid!].map(isRunning)).toEqual([false, false, true, true]);
    expect((await awaitJob(spec.folder)).end).toBe('stopped');
    neighbour.kill();
    unmarked.kill();
  });

  test('a job that obeys SIGTERM at once is stopped, not killed', async () => {
    const spec = shellJob('echo $$ > pid; exec sleep 100');
    const result = runJob(spec);
    await pidIn(spec, 'pid');
    await killOwned(spec.owner);
    expect((await result).end).toBe('stopped');
  });
});

test('the table that ps gives holds links, markers and a stable start time', async () => {
  const env = { PATH: process.env.PATH, RALPH_MARKERS: 'one,two', AFTER: 'a b' };
  const child = spawn('sleep', ['100'], { env, detached: true });
  const entry = await until(() => psTable.list().find(({ pid }) => pid === child.pid));
  expect(entry).toMatchObject({ parent: process.pid, group: child.pid, started: psTable.find(child.pid!)?.started });
  expect(entry.markers()).toEqual(['one', 'two']);
  child.kill();
  await once(child, 'exit');
  expect(psTable.find(child.pid!)).toBeUndefined();
});
