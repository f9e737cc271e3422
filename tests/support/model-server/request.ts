import type { IncomingMessage } from 'node:http';
import type { Api, ModelRequest } from './types.js';

interface Tool {
  name?: string;
  type?: string;
  function?: Tool;
  functionDeclarations?: Tool[];
  tools?: Tool[];
}

interface Entry {
  role?: string;
  type?: string;
  tools?: Tool[];
}

type Body = {
  model?: string;
  tools?: Tool[];
  messages?: Entry[];
  contents?: Entry[];
  input?: Entry[] | string;
} & Record<string, unknown>;

const NOT_TEXT = ['role', 'type', 'id', 'call_id', 'tool_use_id', 'tool_call_id', 'name', 'cache_control', 'tools'];

const isFromModel = (entry?: Entry): boolean => /^(assistant|model)$|_call$/.test(entry?.role ?? entry?.type ?? '');

function namesOf(tools: Tool[] = []): string[] {
  return tools.flatMap((tool) => {
    const group = tool.functionDeclarations ?? tool.tools;
    return group ? namesOf(group) : (tool.function?.name ?? tool.name ?? tool.type ?? []);
  });
}

function textsOf(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, part]) => (NOT_TEXT.includes(key) ? [] : textsOf(part)));
}

/** What a script needs of a request, in the same shape for every API. */
export function describeRequest(api: Api, { url = '', headers }: IncomingMessage, body: Body): ModelRequest {
  const input = typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : body.input;
  const entries: Entry[] = body.messages ?? body.contents ?? input ?? [];
  return {
    api,
    url,
    headers,
    body,
    model: body.model ?? /models\/([^:]+)/.exec(url)?.[1] ?? '',
    tools: [body, ...entries].flatMap(({ tools }) => namesOf(tools)),
    // The Responses API spreads one answer over several entries.
    turn: entries.filter((entry, index) => isFromModel(entry) && !isFromModel(entries[index - 1])).length,
    text: textsOf([body.system, body.instructions, body.systemInstruction, entries]).join('\n'),
    latest: textsOf(entries.slice(entries.findLastIndex(isFromModel) + 1)).join('\n'),
  };
}
