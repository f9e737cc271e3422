import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnDetached } from '../../lib/process/detached.js';
import { killTree } from '../../lib/process/kill-tree.js';
import { MARKERS, ownerMarker } from '../../lib/process/markers.js';
import { identify } from '../../lib/process/table.js';
import { messageOf, UsageError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { choosePorts } from './ports.js';
import { SEARCH_ATTRIBUTES } from '../../contract.js';
import * as state from './files.js';

const TRIES = 4;
const START_MS = 60_000;
const RETENTION_SECONDS = 365 * 24 * 3600;
const PORT_TAKEN = /address already in use|can't set .*port/;

const DYNAMIC_CONFIG = {
  // As shipped, these limits add 100 ms to each activity.
  'history.transferProcessorMaxPollRPS': 2000,
  'history.timerProcessorMaxPollRPS': 2000,
  'system.enableActivityEagerExecution': true,
  // As shipped, no timer or retry fires in less than a second.
  'history.timerProcessorMaxTimeShift': '10ms',
  // The HTTP API cannot be turned off, and would take orders from any web page.
  'frontend.httpAllowedHosts': ['none.invalid'],
};

const marker = () => ownerMarker(state.serverPath());

/** Finds the server by its marker, so also one that was never recorded or whose files are gone. */
export const endServer = (graceMs: number): Promise<void> => killTree({ marker: marker() }, graceMs);

/** Starts the server and leaves it running. The caller holds the server's lock. */
export async function launchServer(binary: string, last?: state.Ports): Promise<state.ServerRecord> {
  for (let tries = 1; ; tries++) {
    await endServer(0);
    const isNew = state.prepareDatabase();
    const ports = await choosePorts(last);
    const child = spawnServer(binary, ports);
    const identity = child.pid && identify(child.pid);
    try {
      await untilReady(child, ports, isNew);
      const databaseInode = state.databaseInode();
      if (!identity || !databaseInode) throw new Error('it has no database');
      const server = { ...ports, process: identity, databaseInode };
      state.finishDatabase();
      state.saveServer(server);
      return server;
    } catch (error) {
      const wasKilled = child.signalCode !== null;
      await endServer(0);
      const log = readFileSync(state.logPath(), 'utf8').trim();
      // Another program may have taken a port since we chose it.
      if (tries < TRIES && (wasKilled || PORT_TAKEN.test(log))) continue;
      throw new UsageError(
        `The Temporal server (${binary}) did not start: ${oneLine(log.split('\n').at(-1) || messageOf(error), 400)}\n` +
          `Its log is ${state.logPath()}.` +
          (isNew ? '' : ` If its database is at fault, delete ${state.databasePath()}: runs carry on from git.`),
      );
    }
  }
}

function spawnServer(binary: string, { port, uiPort }: state.Ports): ChildProcess {
  const flags = {
    ip: [state.HOST],
    port: [port],
    'ui-port': [uiPort],
    // Relative, because the server reads the name as a URL.
    'db-filename': ['temporal.db'],
    'sqlite-pragma': ['journal_mode=wal', 'synchronous=normal'],
    'search-attribute': Object.values(SEARCH_ATTRIBUTES).map((name) => `${name}=Keyword`),
    'dynamic-config-value': Object.entries(DYNAMIC_CONFIG).map(([key, value]) => `${key}=${JSON.stringify(value)}`),
    'log-level': ['error'],
  };
  const args = Object.entries(flags).flatMap(([flag, values]) => values.map((value) => `--${flag}=${value}`));
  return spawnDetached(binary, ['server', 'start-dev', '--disable-config-file', ...args], {
    cwd: state.serverPath(),
    // It outlives this shell, so it gets none of its secrets. A version manager's shim needs PATH and HOME.
    env: { PATH: process.env.PATH, HOME: process.env.HOME, [MARKERS]: marker() },
    log: state.logPath(),
  });
}

async function untilReady(child: ChildProcess, ports: state.Ports, isNew: boolean): Promise<void> {
  let failure: Error | undefined;
  child.on('error', (error) => (failure = error));
  child.on('exit', (code, signal) => (failure = new Error(`it ended with ${signal ?? `exit code ${code}`}`)));

  // The SDK loads while the server starts.
  const { Connection } = await import('@temporalio/client');
  const { connectionOptions, namespace } = state.describeLocalServer(ports);
  const connection = Connection.lazy({ ...connectionOptions, interceptors: [] });
  const { workflowService } = connection;
  const config = { workflowExecutionRetentionTtl: { seconds: RETENTION_SECONDS } };
  const probe = (): Promise<unknown> =>
    isNew
      ? workflowService.updateNamespace({ namespace, config } as unknown as Parameters<
          typeof workflowService.updateNamespace
        >[0])
      : workflowService.describeNamespace({ namespace });
  try {
    for (const deadline = performance.now() + START_MS; !failure; await sleep(20)) {
      try {
        await connection.withDeadline(Date.now() + 2000, probe);
        return;
      } catch (error) {
        if (performance.now() > deadline) throw error;
      }
    }
    throw failure;
  } finally {
    await connection.close();
  }
}
