import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, expect, test } from '@jest/globals';
import { Connection } from '@temporalio/client';
import { loadSettings } from '../../src/lib/config/settings.js';
import { configuredCluster } from '../../src/temporal/cluster.js';
import { ensureSearchAttributes, findTemporal, serverStatus, workflowUrl } from '../../src/temporal/connect.js';
import { UsageError } from '../../src/lib/errors.js';
import { tempFolder, writeFiles } from '../support/folders.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { withTemporal } from '../support/temporal.js';
import { makeCertificates, SERVER_NAME, startProxy } from './tls-proxy.js';

const shared = process.env.RALPH_TEST_TEMPORAL_ADDRESS!;
const environment = { ...process.env };
const path = makeCertificates();
const proxy = await startProxy(path, 'the-api-key');
const secured = {
  TEMPORAL_ADDRESS: proxy.address,
  TEMPORAL_API_KEY: 'the-api-key',
  TEMPORAL_TLS_SERVER_NAME: SERVER_NAME,
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: path('ca.pem'),
  TEMPORAL_TLS_CLIENT_CERT_PATH: path('client.pem'),
  TEMPORAL_TLS_CLIENT_KEY_PATH: path('client.key'),
};

const configFile = (text: string) => ({ TEMPORAL_CONFIG_FILE: join(writeFiles(tempFolder(), { text }), 'text') });

function find(variables: Record<string, string>) {
  Object.assign(process.env, variables);
  return findTemporal(loadSettings());
}

async function newNamespace(): Promise<string> {
  const namespace = randomUUID();
  await withTemporal(async ({ workflowService }) => {
    await workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod: { seconds: 86_400 } });
    await until(() => workflowService.countWorkflowExecutions({ namespace }).catch(() => false));
  });
  return namespace;
}

beforeEach(() => {
  process.env = { ...environment, RALPH_HOME: tempFolder() };
});
afterAll(() => proxy.close());

describe('finding a cluster', () => {
  test('an address is used, and no local server starts', async () => {
    process.env.TEMPORAL_ADDRESS = shared;
    const temporal = await findTemporal(loadSettings(), { start: true });
    expect(temporal).toMatchObject({ connectionOptions: { address: shared }, namespace: 'default', local: false });
    expect(workflowUrl(temporal, 'run')).toBeUndefined();
    expect(serverStatus().running).toBe(false);
  });

  test('a profile is used', async () => {
    const file = configFile(`\ufeff[profile.work]\r\naddress = "${shared}"\r\n`);
    expect(await find({ ...file, TEMPORAL_PROFILE: 'work' })).toMatchObject({ local: false });
  });

  test.each([{ TEMPORAL_ADDRESS: '' }, configFile('# no profile yet'), configFile('[profile.other]\naddress = "a:1"')])(
    'settings that name none mean the local server: %#',
    async (variables) => expect(await find(variables)).toBeUndefined(),
  );

  test.each([
    ['ns.acct.tmprl.cloud:7233', undefined, 'https://cloud.temporal.io'],
    ['eu-west-1.aws.api.temporal.io:7233', undefined, 'https://cloud.temporal.io'],
    ['temporal.example.com:7233', 'https://ui.example.com/', 'https://ui.example.com'],
  ])('%s has a link to its Web UI', async (address, temporal_ui, base) => {
    Object.assign(process.env, { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'ns.acct' });
    const cluster = await configuredCluster({ temporal_ui });
    expect(workflowUrl(cluster!, 'a/b')).toBe(`${base}/namespaces/ns.acct/workflows/a%2Fb`);
  });

  test.each([
    ['no such namespace', { TEMPORAL_ADDRESS: shared, TEMPORAL_NAMESPACE: 'absent' }, 'Create the namespace absent'],
    ['no such profile', { TEMPORAL_PROFILE: 'absent' }, "Profile 'absent' not found"],
    ['a key but no address', { TEMPORAL_API_KEY: 'the-api-key' }, 'Set TEMPORAL_ADDRESS'],
    ['a broken file', configFile('[profile.default]\napi_key = "the-api-key'), 'Invalid TOML'],
    ['a missing certificate', { ...secured, TEMPORAL_TLS_CLIENT_KEY_PATH: '/no/key' }, '/no/key'],
    ['no client certificate', { ...secured, TEMPORAL_TLS_CLIENT_CERT_PATH: '' }, 'the TLS settings'],
    ['an unknown authority', { ...secured, TEMPORAL_TLS_SERVER_CA_CERT_PATH: '' }, 'certificate'],
    ['a wrong key', { ...secured, TEMPORAL_API_KEY: 'another' }, 'Check that TEMPORAL_API_KEY'],
  ])('%s is a usage error that shows no key', async (_, variables, message) => {
    const error = await find(variables).catch((error) => error);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain('the-api-key');
  });

  test('a cluster that is down is a usage error', async () => {
    const gone = await startProxy(path, 'unused');
    gone.close();
    await expect(find({ TEMPORAL_ADDRESS: gone.address })).rejects.toThrow(`Cannot use Temporal at ${gone.address}`);
  });
});

test('search attributes are registered where that is allowed', async () => {
  const namespace = await newNamespace();
  await withTemporal(async ({ connection }) => {
    expect(await ensureSearchAttributes(connection as Connection, namespace)).toBe(false);
    expect(await until(() => ensureSearchAttributes(connection as Connection, namespace))).toBe(true);
  });
});

test('a plan runs through mTLS with an API key, in a namespace where we may register nothing', async () => {
  const env = { ...secured, TEMPORAL_NAMESPACE: await newNamespace() };
  const project = new Project({ 'prd.json': planOf(1) });
  const run = await project.cliHere(['start', '--agent-cmd', HONEST, '--check', 'true'], { env });
  expect(run).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('<promise>COMPLETE</promise>') });

  const connection = await Connection.connect((await find(env))!.connectionOptions);
  expect(await ensureSearchAttributes(connection, env.TEMPORAL_NAMESPACE)).toBe(false);
  await connection.close();
});
