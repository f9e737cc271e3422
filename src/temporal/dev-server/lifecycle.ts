import { prepareHome } from '../../lib/config/home.js';
import { messageOf } from '../../lib/errors.js';
import { withLock } from '../../lib/lock.js';
import { ensureBinary, type BinarySettings } from './binary.js';
import {
  databasePath,
  lastServer,
  logPath,
  runningServer,
  serverPath,
  describeLocalServer,
  type Ports,
  type ServerRecord,
} from './files.js';

/** Only Linux tells whether a process lives without our starting `ps`, which blocks the worker. */
const WATCH_MS = process.platform === 'linux' ? 200 : 5000;
const RETRY_MS = 2000;
/** SQLite loses nothing to a kill, so a stop need not wait out the workers' long polls. */
const STOP_GRACE_MS = 500;

export type ServerStatus = { database: string; log: string } & (
  { running: false } | { running: true; pid: number; address: string; uiUrl?: string }
);

export async function ensureServer(settings: BinarySettings, ports?: Ports): Promise<ServerRecord> {
  const running = runningServer();
  if (running) return running;
  prepareHome();
  const [binary, { launchServer }] = await Promise.all([ensureBinary(settings), import('./spawn.js')]);
  return withLock(serverPath('lock'), async () => runningServer() ?? launchServer(binary, ports ?? lastServer()));
}

export function serverStatus(): ServerStatus {
  const files = { database: databasePath(), log: logPath() };
  const server = runningServer();
  if (!server) return { running: false, ...files };
  const { connectionOptions, uiUrl } = describeLocalServer(server);
  return { running: true, pid: server.process.pid, address: connectionOptions.address, uiUrl, ...files };
}

/** Returns whether it was running. */
export async function stopServer(): Promise<boolean> {
  const { endServer } = await import('./spawn.js');
  return withLock(serverPath('lock'), async () => {
    const wasRunning = Boolean(runningServer());
    await endServer(STOP_GRACE_MS);
    return wasRunning;
  });
}

/** Restarts the server whenever it dies, until the signal is aborted. Does not keep this process alive. */
export function watchServer(settings: BinarySettings, stopped: AbortSignal): void {
  // Remembered here too, in case the server's whole folder is deleted.
  let ports: Ports | undefined = lastServer();
  let lastComplaint: string | undefined;

  async function check(): Promise<void> {
    if (stopped.aborted) return;
    let pause = WATCH_MS;
    try {
      const server = await ensureServer(settings, ports);
      ports ??= server;
      lastComplaint = undefined;
    } catch (error) {
      pause = RETRY_MS;
      if (lastComplaint !== messageOf(error)) console.error((lastComplaint = messageOf(error)));
    }
    setTimeout(() => void check(), pause).unref();
  }
  setTimeout(() => void check(), WATCH_MS).unref();
}
