import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { createFetch } from '../../src/lib/fetch.js';

let tunnels: string[];
let address: string;
/** Answers plain requests itself, and as a proxy refuses every tunnel. */
const server = createServer((_, response) => response.end('direct')).on('connect', ({ url }, socket) => {
  tunnels.push(url!);
  socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
});

beforeEach(async () => {
  tunnels = [];
  await once(server.listen(0, '127.0.0.1'), 'listening');
  address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  for (const name of Object.keys(process.env)) if (/proxy/i.test(name)) process.env[name] = '';
  process.env.HTTPS_PROXY = process.env.HTTP_PROXY = address;
});
afterEach(() => void server.close().closeAllConnections());

test('a request goes through the proxy that the environment names', async () => {
  await expect(createFetch()('https://example.invalid/file')).rejects.toThrow();
  expect(tunnels).toEqual(['example.invalid:443']);
});

test('a server on this machine is reached directly', async () => {
  expect(await (await createFetch()(address)).text()).toBe('direct');
  expect(tunnels).toEqual([]);
});
