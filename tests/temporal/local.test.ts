import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import type { Connection } from '@temporalio/client';
import { execa } from 'execa';
import { loadSettings } from '../../src/lib/config/settings.js';
import { identify } from '../../src/lib/process/table.js';
import {
  ensureSearchAttributes,
  findTemporal,
  keepServerAlive,
  serverStatus,
  stopServer,
  workflowUrl,
} from '../../src/temporal/connect.js';
import { choosePorts } from '../../src/temporal/dev-server/ports.js';
import { databasePath, lastServer, runningServer, saveServer } from '../../src/temporal/dev-server/files.js';
import { tempFolder, writeFiles } from '../support/folders.js';
import { CLI, until } from '../support/project.js';
import { withTemporal } from '../support/temporal.js';

const binary = process.env.RALPH_TEST_TEMPORAL_BINARY!;
const start = () => findTemporal(loadSettings(), { start: true });
const server = (...args: string[]) =>
  execa(process.execPath, [CLI, 'server', ...args], { env: process.env, reject: false });
const pid = () => runningServer()?.process.pid;
const address = () => `127.0.0.1:${runningServer()?.port}`;
const addRun = () =>
  withTemporal((client) => client.workflow.start('any', { workflowId: 'kept', taskQueue: 'none' }), address());
const findRun = () => withTemporal((client) => client.workflow.getHandle('kept').describe(), address());
const useBinary = (path: string) =>
  writeFiles(process.env.RALPH_HOME!, { 'config.toml': `temporal_path = ${JSON.stringify(path)}` });

/** Puts a shell script in front of the real binary. */
const wrapBinary = (script: string) =>
  useBinary(join(writeFiles(tempFolder(), { temporal: `#!/bin/sh\n${script}\nexec '${binary}' "$@"` }), 'temporal'));

beforeEach(() => {
  process.env.RALPH_HOME = join(tempFolder(), 'a homé? #1');
  useBinary(binary);
});
afterEach(stopServer);

test('concurrent commands start one server, and leave it running until it is stopped', async () => {
  expect(await findTemporal(loadSettings())).toBeUndefined();
  const starts = await Promise.all([1, 2, 3].map(() => server('start', '--json')));
  const running = pid()!;
  expect(starts.map(({ stdout }) => JSON.parse(stdout).pid)).toEqual([running, running, running]);
  expect(await server('status')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(address()) });

  expect((await server('stop')).stdout).toBe('Stopped the local Temporal server.');
  expect(identify(running)).toBeUndefined();
  expect(await server('status', '--json')).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('false') });
});

test('a new server keeps runs for a year, knows our attributes, has a Web UI and none of our environment', async () => {
  wrapBinary('env > environment');
  Object.assign(process.env, { SOME_TOKEN: 'not-for-the-server', RALPH_MARKERS: 'outer-job' });
  const temporal = await start().finally(() => {
    delete process.env.SOME_TOKEN;
    delete process.env.RALPH_MARKERS;
  });
  expect(readFileSync(join(databasePath(), '../environment'), 'utf8')).not.toMatch(/not-for-the-server|outer-job/);
  await withTemporal(async ({ connection, workflowService }) => {
    expect(await ensureSearchAttributes(connection as Connection, 'default')).toBe(true);
    const { config } = await workflowService.describeNamespace({ namespace: 'default' });
    expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(365 * 24 * 3600);
  }, address());
  expect((await fetch(workflowUrl(temporal, 'a/b')!)).status).toBe(200);
});

test('its HTTP API refuses requests', async () => {
  const { uiPort: httpPort } = await choosePorts({ port: 0, uiPort: 0 });
  wrapBinary(`set -- "$@" --http-port ${httpPort}`);
  await start();
  expect((await fetch(`http://127.0.0.1:${httpPort}/api/v1/namespaces/default`)).status).toBe(403);
});

test('takes another port when its own is taken', async () => {
  const { port } = await choosePorts();
  const squatter = createServer().listen(port, '127.0.0.1');
  await once(squatter, 'listening');
  await start().finally(() => squatter.close());
  expect(runningServer()!.port).not.toBe(port);
  await addRun();
});

test('comes back by itself on the same ports: with its runs after a kill, anew when its database is deleted', async () => {
  const temporal = await start();
  await addRun();
  const stopKeeping = keepServerAlive(loadSettings());
  const comesBack = async (harm: (pid: number) => void) => {
    const before = pid()!;
    harm(before);
    await until(() => pid() && pid() !== before);
    expect(identify(before)).toBeUndefined();
    expect(await findTemporal(loadSettings())).toEqual(temporal);
  };
  try {
    await comesBack((pid) => process.kill(pid, 'SIGKILL'));
    expect((await findRun()).status.name).toBe('RUNNING');
    await comesBack(() => rmSync(databasePath()));
    await expect(findRun()).rejects.toThrow('not found');
    await comesBack(() => rmSync(join(databasePath(), '..'), { recursive: true }));
    await addRun();
  } finally {
    stopKeeping();
  }
});

test('a kill during the first start leaves nothing in the way', async () => {
  wrapBinary('echo half a database > temporal.db; echo $$ > stuck; exec sleep 100');
  const first = server('start');
  const stuckFile = join(databasePath(), '../stuck');
  const stuck = await until(() => existsSync(stuckFile) && Number(readFileSync(stuckFile, 'utf8')));
  first.kill('SIGKILL');
  await first;

  useBinary(binary);
  await start();
  await addRun();
  expect(identify(Number(stuck))).toBeUndefined();
});

test('a reused pid is neither believed nor signalled', async () => {
  await start();
  await stopServer();
  const stranger = execa('sleep', ['100'], { reject: false });
  saveServer({ ...lastServer()!, process: { ...lastServer()!.process, pid: stranger.pid! } });
  expect(serverStatus().running).toBe(false);
  expect(await stopServer()).toBe(false);
  expect(identify(stranger.pid!)).toBeDefined();
  stranger.kill();
});

test('a damaged database is kept, and named with the cure', async () => {
  writeFiles(process.env.RALPH_HOME!, { 'server/temporal.db': 'not a database'.repeat(500) });
  const { exitCode, stderr } = await server('start');
  expect(exitCode).toBe(2);
  expect(stderr).toContain('not a database');
  expect(stderr).toContain(`delete ${databasePath()}`);
  expect(existsSync(databasePath())).toBe(true);
});

test('a server whose record is damaged is replaced, and keeps its runs', async () => {
  await start();
  await addRun();
  const first = pid()!;
  writeFiles(process.env.RALPH_HOME!, { 'server/server.json': '{"port":' });
  await start();
  expect(identify(first)).toBeUndefined();
  expect((await findRun()).workflowId).toBe('kept');
});
