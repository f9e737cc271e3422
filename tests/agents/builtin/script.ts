import { afterEach } from '@jest/globals';
import {
  startModelServer,
  type ModelServer,
  type Reply,
  type Script,
  type ToolCall,
} from '../../support/model-server.js';

export const KEY = 'key-4f9a1c7e2b8d6f3a';

export const call = (name: string, input: ToolCall['input'] = {}) => ({ calls: [{ name, input }] });
export const done = (summary = 'Finished.') => call('declare_done', { summary });

const servers: ModelServer[] = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

/** A list is played in the order of the requests, and its last reply is repeated. */
export async function serve(script: Script | Reply[]): Promise<ModelServer> {
  const server: ModelServer = await startModelServer(
    Array.isArray(script) ? () => script[server.requests.length - 1] ?? script.at(-1)! : script,
  );
  servers.push(server);
  return server;
}
