import type { Settings } from '../lib/config/schema.js';
import { checkCluster, configuredCluster } from './cluster.js';
import { ensureServer, watchServer } from './dev-server/lifecycle.js';
import { PORT_VARIABLE, runningServer, describeLocalServer } from './dev-server/files.js';
import type { Temporal } from './types.js';

export { findBinary } from './dev-server/binary.js';
export { serverStatus, stopServer, type ServerStatus } from './dev-server/lifecycle.js';
export { ensureSearchAttributes } from './search-attributes.js';
export type { Temporal };

/** The configured cluster, else the local server. Without `start`, a local server that is down gives undefined. */
export async function findTemporal(settings: Settings, options: { start: true }): Promise<Temporal>;
export async function findTemporal(settings: Settings, options?: { start?: boolean }): Promise<Temporal | undefined>;
export async function findTemporal(settings: Settings, { start = false } = {}): Promise<Temporal | undefined> {
  const cluster = await configuredCluster(settings);
  if (cluster) {
    await checkCluster(cluster);
    return cluster;
  }
  const port = Number(process.env[PORT_VARIABLE]);
  if (port) return { ...describeLocalServer({ port, uiPort: 0 }), uiUrl: undefined };
  const server = start ? await ensureServer(settings) : runningServer();
  return server && describeLocalServer(server);
}

/** Restarts the local server whenever it dies, until the returned function is called. Leaves a cluster alone. */
export function keepServerAlive(settings: Settings): () => void {
  if (process.env[PORT_VARIABLE]) return () => {};
  const stopped = new AbortController();
  configuredCluster(settings).then(
    (cluster) => cluster ?? watchServer(settings, stopped.signal),
    () => {}, // findTemporal reports bad settings.
  );
  return () => stopped.abort();
}

export function workflowUrl({ uiUrl, namespace }: Temporal, workflowId: string): string | undefined {
  const path = ['namespaces', namespace, 'workflows', workflowId].map(encodeURIComponent).join('/');
  return uiUrl && `${uiUrl.replace(/\/+$/, '')}/${path}`;
}
