// What the local server keeps under RALPH_HOME.
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homePath } from '../../lib/config/home.js';
import { readRecordIfWhole, writeRecord } from '../../lib/files.js';
import { isAlive } from '../../lib/process/table.js';
import type { Identity } from '../../lib/process/types.js';
import type { Temporal } from '../types.js';

export const HOST = '127.0.0.1';
export const NAMESPACE = 'default';

/** For a process in a sandbox, which can neither see nor start the local server. Its worker keeps the server alive. */
export const PORT_VARIABLE = 'RALPH_SERVER_PORT';

export interface Ports {
  port: number;
  uiPort: number;
}

/** Written once the server is ready, and kept after it has ended, for its ports. */
export interface ServerRecord extends Ports {
  process: Identity;
  /** Tells whether the file that the server has open is still the one at the database's path. */
  databaseInode: number;
}

export const serverPath = (...path: string[]): string => homePath('server', ...path);
export const databasePath = (): string => serverPath('temporal.db');
export const logPath = (): string => serverPath('server.log');
export const databaseInode = (): number | undefined => statSync(databasePath(), { throwIfNoEntry: false })?.ino;

export const lastServer = (): ServerRecord | undefined => readRecordIfWhole(serverPath('server.json'));
export const saveServer = (server: ServerRecord): void => writeRecord(serverPath('server.json'), server);

export function runningServer(): ServerRecord | undefined {
  const server = lastServer();
  return server && isAlive(server.process) && server.databaseInode === databaseInode() ? server : undefined;
}

export const describeLocalServer = ({ port, uiPort }: Ports): Temporal => ({
  connectionOptions: {
    address: `${HOST}:${port}`,
    // A proxy from the environment cannot reach our loopback, and a restarted server is back within a second.
    channelArgs: {
      'grpc.enable_http_proxy': 0,
      'grpc.initial_reconnect_backoff_ms': 50,
      'grpc.max_reconnect_backoff_ms': 250,
    },
  },
  namespace: NAMESPACE,
  local: true,
  uiUrl: `http://${HOST}:${uiPort}`,
});

const unfinishedPath = () => serverPath('database-unfinished');

/**
 * The server makes its tables only if the file is missing, so one from an interrupted first start has to go.
 * Returns whether the database will be new; call `finishDatabase` once it is set up.
 */
export function prepareDatabase(): boolean {
  const hasContent = Boolean(statSync(databasePath(), { throwIfNoEntry: false })?.size);
  if (hasContent && !existsSync(unfinishedPath())) return false;
  writeFileSync(unfinishedPath(), '');
  for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(databasePath() + suffix, { force: true });
  return true;
}

export const finishDatabase = (): void => rmSync(unfinishedPath(), { force: true });
