import { describe, expect, test } from '@jest/globals';
import { chooseModel, KEY_VARIABLES } from '../../../src/agents/builtin/model/choice.js';
import { totalUsage } from '../../../src/agents/builtin/state.js';
import { settingsSchema } from '../../../src/lib/config/schema.js';
import { harness } from './harness.js';
import { call, done, KEY } from './script.js';

describe.each([
  ['anthropic', 'claude-sonnet-4-6', 'anthropic', 'x-api-key', 'prompt is too long: 210000 tokens > 200000 maximum'],
  ['openai', 'gpt-5.5', 'responses', 'authorization', 'Your input exceeds the context window of this model.'],
  ['deepseek', 'deepseek-v4-pro', 'chat', 'authorization', "This model's maximum context length is 131072 tokens."],
  [
    'gemini',
    'gemini-3.5-flash',
    'gemini',
    'x-goog-api-key',
    'The input token count exceeds the maximum number of tokens allowed',
  ],
  ['openai-compatible', 'gpt-5.5', 'chat', 'authorization', 'the request exceeds the available context size'],
] as const)('%s', (provider, model, api, header, tooLong) => {
  const options = { provider, model };

  test('streams text, uses tools and counts what it cost', async () => {
    const first = { text: 'I will write it.', ...call('write_file', { path: 'a.txt', content: 'ä\n' }) };
    const agent = await harness([first, { ...done(), usage: { input: 100, cached: 900, output: 20 } }], options);
    expect(await agent.work('Write a.txt')).toMatchObject({ outcome: 'done', summary: 'Finished.' });

    expect(agent.read('a.txt')).toBe('ä\n');
    expect(agent.requests.map((request) => [request.api, request.model])).toEqual([
      [api, model],
      [api, model],
    ]);
    expect(agent.requests[0]!.headers[header]).toContain(KEY);
    expect(agent.requests[1]!.latest).toContain('a.txt was created.');
    const pieces = agent.events.flatMap((event) => (event.type === 'delta' ? event.text : []));
    expect(pieces.length).toBeGreaterThan(1);
    expect(pieces.join('')).toBe('I will write it.');
    // A server of one's own has no known price, whatever it calls its model.
    const costUsd = provider === 'openai-compatible' ? undefined : expect.any(Number);
    expect(totalUsage(agent.session.conversation.entries)).toEqual({ tokens: 1140, costUsd });
  });

  test('leaves every retry to its caller, with the time that the provider named', async () => {
    const limit = { status: 429, headers: { 'retry-after': '7' } };
    const agent = await harness([{ status: 500 }, { fault: 'cut' }, limit, done()], options);
    const before = Date.now();
    expect(await agent.work('Go')).toMatchObject({ outcome: 'done' });
    expect(agent.requests).toHaveLength(4);
    expect(agent.retries.map(({ notBefore }) => notBefore !== undefined)).toEqual([false, false, true]);
    expect(agent.retries[2]!.notBefore).toBeGreaterThanOrEqual(before + 7000);
    expect(agent.requests[3]!.text).not.toContain('never ends');
  });

  test.each([
    [
      { status: 401, message: `Incorrect key: ${KEY}` },
      `Incorrect key: [hidden]. Check ${KEY_VARIABLES[provider][0]}.`,
    ],
    [{ status: 402, message: 'Insufficient Balance' }, 'Add credit'],
    [{ status: 404 }, `Check the model's name (${model})`],
  ])('stops at once on %j, with the cure', async (error, cure) => {
    const agent = await harness([error], options);
    expect(await agent.work('Go')).toMatchObject({
      trouble: { kind: 'fatal', message: expect.stringContaining(cure) },
    });
    expect(agent.requests).toHaveLength(1);
  });

  test('compacts when it refuses the conversation as too long', async () => {
    const script = [call('list_dir'), { status: 400, message: tooLong }, { text: 'I listed it.' }, done()];
    const agent = await harness(script, options);
    expect(await agent.work('Go')).toMatchObject({ outcome: 'done' });
    expect(agent.requests[3]!.text).toContain('I listed it.');
  });
});

test('Anthropic is told to cache the system prompt and the conversation, and cached tokens cost less', async () => {
  const script = [call('list_dir'), { ...done(), usage: { input: 1000, cached: 10_000, output: 100 } }];
  const agent = await harness(script, { model: 'claude-sonnet-4-6' });
  await agent.work('Go');
  const marked = { cache_control: { type: 'ephemeral' } };
  expect(agent.requests[1]!.body).toMatchObject({ system: [marked], messages: [{}, {}, { content: [marked] }] });
  expect(agent.events.findLast((event) => event.type === 'usage')!.costUsd).toBeCloseTo(0.003 + 0.003 + 0.0015, 6);
});

test('OpenAI gets a cache key, and stores nothing', async () => {
  const agent = await harness([done()], { provider: 'openai' });
  await agent.work('Go');
  expect(agent.requests[0]!.body).toMatchObject({ store: false, prompt_cache_key: agent.session.id });
});

test('an empty account is not taken for a rate limit', async () => {
  const agent = await harness([{ status: 429, code: 'insufficient_quota' }], { provider: 'openai' });
  expect(await agent.work('Go')).toMatchObject({ trouble: { kind: 'fatal' } });
});

test('retries run out, and the task stays open', async () => {
  const agent = await harness([...Array(6).fill({ status: 529 }), done()]);
  expect(await agent.work('Go')).toMatchObject({ trouble: { kind: 'transient' } });
  expect(await agent.work()).toMatchObject({ outcome: 'done' });
});

test('a wait that is too long pauses the task, with its reset time', async () => {
  const reset = new Date(Date.now() + 3_600_000).toUTCString();
  const limits = { turns: 5, longestWaitMs: 60_000 };
  const agent = await harness([{ status: 429, headers: { 'retry-after': reset } }], { limits });
  expect(await agent.work('Go')).toMatchObject({ trouble: { kind: 'limit', resetsAt: Date.parse(reset) } });
  expect(agent.retries).toEqual([]);
});

describe('choosing a model', () => {
  const choose = (settings: object, env = {}) => chooseModel(settingsSchema.parse(settings), undefined, env);
  const local = { 'openai-compatible': { base_url: 'http://127.0.0.1:1/v1', model: 'small' } };

  test('takes the provider that has a key', () => {
    expect(choose({}, { GOOGLE_API_KEY: KEY })).toMatchObject({ provider: 'gemini', apiKey: KEY });
  });

  test("never gives OpenAI's key to another server", () => {
    const settings = { defaults: { provider: 'openai-compatible' }, providers: local };
    expect(choose(settings, { OPENAI_API_KEY: KEY })).toMatchObject({ model: 'small', apiKey: undefined });
  });

  test.each([
    [{}, 'Set one of ANTHROPIC_API_KEY'],
    [{ defaults: { provider: 'deepseek' } }, 'Set DEEPSEEK_API_KEY'],
    [{ defaults: { provider: 'openai-compatible' } }, 'Give --base-url'],
    [{ providers: { 'openai-compatible': { base_url: 'http://127.0.0.1:1' } } }, 'Give --model'],
  ])('says what %j lacks', (settings, cure) => expect(() => choose(settings)).toThrow(cure));
});

test('a session outlives a summary, though Anthropic binds reasoning to all that came before it', async () => {
  const prefixes = new Set<string>();
  const agent = await harness(
    ({ body, tools, turn }) => {
      if (!tools.length) return { text: 'I looked.' };
      if (turn === 0) return call('list_dir');
      // The API's rule: reasoning that comes back after another prefix is refused, unless it may be dropped.
      const sent = JSON.stringify([body.system, body.tools, body.messages]);
      prefixes.add(sent.slice(0, sent.indexOf('"signature":"signed"')));
      if (prefixes.size === 1) return { status: 400, message: 'prompt is too long: 210000 tokens > 200000 maximum' };
      const mayDrop = body.thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block';
      return mayDrop ? done() : { status: 400, message: 'The thinking block does not match its prefix.' };
    },
    { checks: [] },
  );
  await agent.work('Go', { until: ({ kind, entry }) => kind === 'model' && entry > 1 });
  const reasoning = {
    type: 'reasoning',
    text: 'Hm.',
    providerOptions: { anthropic: { signature: 'signed' } },
  } as const;
  const listing = { type: 'tool-call', id: 'two', name: 'list_dir', arguments: '{}' } as const;
  agent.session.conversation.append({ type: 'reply', parts: [reasoning, listing], usage: {} });

  expect(await (await agent.reopen()).work()).toMatchObject({ outcome: 'done' });
  expect(JSON.stringify(agent.requests.at(-1)!.body.messages)).toMatch(/I looked\..*"signature":"signed"/);
  expect(agent.requests[0]!.body.thinking).toBeUndefined();
});

test.each(['hang', 'stall'] as const)('idle_timeout says how long a model may %s', async (fault) => {
  const agent = await harness([{ fault }, done()], { settings: { idle_timeout: '1s' }, checks: [] });
  expect(await agent.work('Go')).toMatchObject({ outcome: 'done' });
  expect(agent.events).toContainEqual({ type: 'notice', text: expect.stringContaining('Raise `idle_timeout`') });
});
