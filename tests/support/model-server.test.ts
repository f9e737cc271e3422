import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import type { LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { afterEach, describe, expect, test } from '@jest/globals';
import { startModelServer, type ModelServer } from './model-server.js';

let server: ModelServer;
afterEach(() => server.close());

const at = (path: string) => ({ baseURL: server.url + path, apiKey: 'dummy' });
const question: LanguageModelV3CallOptions = {
  prompt: [{ role: 'user', content: [{ type: 'text', text: 'Go on.' }] }],
  tools: [{ type: 'function', name: 'shout', inputSchema: { type: 'object' } }],
};
const answer = { text: 'Calling it now.', calls: [{ name: 'shout', input: { word: 'hello' } }], usage: { cached: 7 } };
const call = { type: 'tool-call', toolName: 'shout', input: '{"word":"hello"}' };

describe.each([
  ['anthropic', () => createAnthropic(at('/v1'))('claude-sonnet-4-5')],
  ['responses', () => createOpenAI(at('/v1')).responses('m')],
  ['chat', () => createOpenAI(at('/v1')).chat('m')],
  ['gemini', () => createGoogleGenerativeAI(at('/v1beta'))('m')],
])('%s, read by a real client', (api, model) => {
  test('a streamed answer holds its text, calls and usage', async () => {
    server = await startModelServer(() => answer);
    const parts = [];
    for await (const part of (await model().doStream(question)).stream) parts.push(part);

    expect(parts.map((part) => (part.type === 'text-delta' ? part.delta : '')).join('')).toBe(answer.text);
    expect(parts).toContainEqual(expect.objectContaining(call));
    expect(parts.at(-1)).toMatchObject({ usage: { inputTokens: { total: 107 }, outputTokens: { total: 20 } } });
  });

  test('a script is told the tools, the turn and the latest result', async () => {
    server = await startModelServer(() => answer);
    const ids = { toolCallId: 'one', toolName: 'shout' };
    const { content } = await model().doGenerate({
      ...question,
      prompt: [
        ...question.prompt,
        {
          role: 'assistant',
          content: [
            { type: 'text', text: 'Calling.' },
            { type: 'tool-call', ...ids, input: {} },
          ],
        },
        { role: 'tool', content: [{ type: 'tool-result', ...ids, output: { type: 'text', value: 'HELLO' } }] },
      ],
    });

    expect(content).toMatchObject([{ text: answer.text }, call]);
    expect(server.requests).toMatchObject([{ api, tools: ['shout'], turn: 1, latest: 'HELLO' }]);
  });

  test('an error keeps its status, message and headers', async () => {
    server = await startModelServer(() => ({ status: 429, message: 'Slow down.', headers: { 'retry-after': '9' } }));

    await expect(model().doStream(question)).rejects.toMatchObject({
      statusCode: 429,
      message: 'Slow down.',
      responseHeaders: { 'retry-after': '9' },
    });
  });
});
