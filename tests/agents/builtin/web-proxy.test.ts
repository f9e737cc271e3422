import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { searchWeb } from '../../../src/agents/builtin/tools/web.js';

test('search_web goes through the proxy that the environment names', async () => {
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  for (const name of Object.keys(process.env)) if (/proxy/i.test(name)) process.env[name] = '';
  process.env.HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;

  const urls = { brave: 'https://search.invalid', serp: '' };
  const [tool] = searchWeb({ brave_api_key_env: 'KEY', serp_api_key_env: 'NONE' }, { KEY: 'b' }, urls);
  await expect(tool.plan({ query: 'a' }, { signal: new AbortController().signal })).rejects.toThrow();
  proxy.close();
  expect(tunnels).toEqual(['search.invalid:443']);
});
