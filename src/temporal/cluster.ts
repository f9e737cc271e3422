import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../lib/config/schema.js';
import { decode } from '../lib/encoding.js';
import { messageOf, UsageError } from '../lib/errors.js';
import { readIfThere } from '../lib/files.js';
import { oneLine } from '../lib/text.js';
import type { Temporal } from './types.js';

const CONNECT_MS = 4000;
const CLOUD_ADDRESS = /\.(tmprl\.cloud|api\.temporal\.io)(:\d+)?$/;
const GRPC = { notFound: 5, permissionDenied: 7, unauthenticated: 16 };

/** The cluster that Temporal's standard variables and profiles name, if any. Does not contact it. */
export async function configuredCluster(settings: Pick<Settings, 'temporal_ui'>): Promise<Temporal | undefined> {
  // An empty variable counts as unset, as compose files and CI leave them so.
  const variables = Object.fromEntries(
    Object.entries(process.env).filter(([name, value]) => name.startsWith('TEMPORAL_') && value),
  ) as Record<string, string>;
  const path = variables.TEMPORAL_CONFIG_FILE ?? join(configFolder(), 'temporalio', 'temporal.toml');
  const file = readIfThere(path);
  if (!file && Object.keys(variables).length === 0) return undefined;

  // Only plain data leaves envconfig, which brings an older copy of @temporalio/common than the rest of the SDK.
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  let config;
  try {
    const text = file ? decode(file).text : '';
    // envconfig crashes on a file with no profile.
    const data = /^[^#\n]*profile/m.test(text) ? text : `${text}\n[profile]`;
    config = loadClientConnectConfig({ configSource: { data }, overrideEnvVars: variables });
  } catch (error) {
    // A syntax error goes on to quote the file, keys included.
    const cause = messageOf(error).split('\n')[0];
    throw new UsageError(`Cannot use Temporal's settings: ${cause}. Check the TEMPORAL_ variables and ${path}.`);
  }

  const { namespace = 'default', connectionOptions } = config;
  const { address, apiKey, tls, metadata } = connectionOptions as Partial<Temporal['connectionOptions']>;
  if (!address) {
    if (!apiKey && !tls && namespace === 'default') return undefined;
    throw new UsageError(
      "Temporal's settings name a namespace, a key or TLS, but no address. Set TEMPORAL_ADDRESS, or unset them to use the local server.",
    );
  }
  const uiUrl = settings.temporal_ui ?? (CLOUD_ADDRESS.test(address) ? 'https://cloud.temporal.io' : undefined);
  return { connectionOptions: { address, apiKey, tls, metadata }, namespace, local: false, uiUrl };
}

function configFolder(): string {
  const home = process.env.HOME || homedir();
  if (process.platform === 'darwin') return join(home, 'Library', 'Application Support');
  return process.env.XDG_CONFIG_HOME || join(home, '.config');
}

/** Fails early and plainly where a worker would retry in silence. */
export async function checkCluster({ connectionOptions, namespace }: Temporal): Promise<void> {
  const { Connection } = await import('@temporalio/client');
  let connection;
  try {
    // Without the SDK's retries, a refusal comes back at once and with its cause.
    const lazy = (connection = Connection.lazy({ ...connectionOptions, interceptors: [] }));
    await lazy.withDeadline(Date.now() + CONNECT_MS, () => lazy.workflowService.describeNamespace({ namespace }));
  } catch (error) {
    const { code, details = messageOf(error) } = error as { code?: number; details?: string };
    throw new UsageError(
      `Cannot use Temporal at ${connectionOptions.address}: ${oneLine(details, 300)}\n${adviseOn(code, namespace)}`,
    );
  } finally {
    await connection?.close();
  }
}

function adviseOn(code: number | undefined, namespace: string): string {
  if (code === GRPC.notFound) return `Create the namespace ${namespace}, or set TEMPORAL_NAMESPACE.`;
  if (code === GRPC.permissionDenied || code === GRPC.unauthenticated) {
    return `Check that TEMPORAL_API_KEY or the client certificate is valid for the namespace ${namespace}.`;
  }
  return 'Check TEMPORAL_ADDRESS (host:port) or your profile, and the TLS settings. With no address, a local server is used.';
}
