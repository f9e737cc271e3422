// A stand-in for the model providers, on loopback: a script decides each reply, and any key is accepted.
import { once } from 'node:events';
import { createServer, STATUS_CODES, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { anthropic } from './model-server/anthropic.js';
import { gemini } from './model-server/gemini.js';
import { chat, responses } from './model-server/openai.js';
import { describeRequest } from './model-server/request.js';
import type { Answer, Api, FullAnswer, ModelRequest, Reply, Script, StreamEvent, Wire } from './model-server/types.js';

export type { Answer, Api, HttpError, ModelRequest, Reply, Script, ToolCall } from './model-server/types.js';

export interface ModelServer {
  /** With no path. Most clients want `/v1` added, and Gemini's `/v1beta`. */
  url: string;
  requests: ModelRequest[];
  /** Throws what the script threw, if it did. */
  close(): Promise<void>;
}

const WIRES: Record<Api, Wire> = { anthropic, responses, chat, gemini };

export async function startModelServer(script: Script): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const faults: unknown[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ''] = (incoming.url ?? '').split('?');
    const api = (Object.keys(WIRES) as Api[]).find((name) => WIRES[name].path.test(path));
    if (!api || incoming.method !== 'POST') return sendJson(response, 404, { error: { message: 'No such endpoint.' } });
    const request = describeRequest(api, incoming, (await json(incoming)) as Record<string, unknown>);
    const id = String(requests.push(request));
    send(response, request, await script(request), id);
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      if (incoming.complete) faults.push(error);
      sendJson(response, 400, { error: { message: `The script failed: ${String(error)}` } });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
      if (faults.length > 0) throw faults[0];
    },
  };
}

function send(response: ServerResponse, { api, url, body, model }: ModelRequest, reply: Reply, id: string): void {
  const wire = WIRES[api];
  if ('status' in reply) {
    const message = reply.message ?? STATUS_CODES[reply.status] ?? 'Overloaded';
    sendJson(response, reply.status, wire.error({ ...reply, message }), reply.headers);
  } else if ('fault' in reply) {
    if (reply.fault === 'hang') return;
    const events = wire.stream(fill({ text: 'This answer never ends.' }, id, model));
    const begun = events.slice(0, Math.floor(events.length / 2));
    openStream(response).write(encode(begun), () => reply.fault === 'cut' && response.destroy());
  } else if (body.stream || url.includes(':stream')) {
    openStream(response).end(encode(wire.stream(fill(reply, id, model))));
  } else {
    sendJson(response, 200, wire.whole(fill(reply, id, model)));
  }
}

const fill = ({ text = '', calls = [], usage }: Answer, id: string, model: string): FullAnswer => ({
  id,
  model,
  text,
  calls: calls.map((call, index) => ({ ...call, id: `call_${id}_${index}` })),
  usage: { input: 100, cached: 0, output: 20, ...usage },
});

function sendJson(response: ServerResponse, status: number, body: object, headers?: Record<string, string>): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

const openStream = (response: ServerResponse): ServerResponse =>
  response.writeHead(200, { 'content-type': 'text/event-stream' });

const encode = (events: StreamEvent[]): string =>
  events
    .map((event) => {
      if (typeof event === 'string') return `data: ${event}\n\n`;
      return `${event.type ? `event: ${String(event.type)}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
    })
    .join('');
