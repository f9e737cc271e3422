// The adapter, our client and a scripted agent, joined as the loop joins them.
import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { LastMessage } from '../../../src/agents/acp/last-message.js';
import { buildAgentCommand } from '../../../src/agents/choose.js';
import type { Invocation } from '../../../src/agents/types.js';
import { settingsSchema } from '../../../src/lib/config/schema.js';
import { tempFolder } from '../../support/folders.js';
import { read } from '../read.js';

const SCRIPTED = `'${process.execPath}' '${resolve('tests/agents/acp/scripted-agent.js')}'`;
const FINISHED = '{"outcome": "finished"}';

async function run(script: object, given: Partial<Invocation> = {}, command = SCRIPTED) {
  const settings = settingsSchema.parse({ acp_cmd: command });
  const invocation: Invocation = {
    role: 'implement',
    settings,
    cwd: tempFolder(),
    attemptId: 'a',
    readable: [],
    ...given,
  };
  const { argv } = buildAgentCommand({ tool: 'acp' }, invocation);
  const env = { PATH: '/usr/bin:/bin', STEPS: JSON.stringify(script) };
  const { stdout } = await execa(argv[0], argv.slice(1), { cwd: invocation.cwd, env, extendEnv: false, input: 'Go.' });
  return read('acp', stdout.split('\n'));
}

test('an agent that implements is allowed each call, and its words, tokens and cost are read', async () => {
  const cost = (amount: number) => ({
    sessionUpdate: 'usage_update',
    used: 1,
    size: 9,
    cost: { amount, currency: 'USD' },
  });
  const steps = [cost(0.25), { tool: 'edit' }, 'Added. <outcome>fin', 'ished</outcome>', cost(0.75)];
  const usage = { inputTokens: 100, outputTokens: 20, totalTokens: 120 };

  expect(await run({ steps, end: { result: { stopReason: 'end_turn', usage } } })).toMatchObject({
    log: ['→ edit: A call', 'allow_once', 'Added. <outcome>finished</outcome>'],
    usage: { tokens: 120, costUsd: 0.75 },
    trouble: undefined,
    statement: { outcome: 'finished' },
  });
});

test('a reviewer is allowed only to read', async () => {
  const steps = ['read', 'edit', 'execute', 'switch_mode', 'other'].map((tool) => ({ tool }));
  const { log } = await run({ steps }, { role: 'review' });
  expect(log.filter((line) => !line.startsWith('→'))).toEqual(['allow_once', ...Array(4).fill('reject_once')]);
});

test.each([
  ['an error as the last text', { steps: ['Done.', 'Error: 402 No credit'] }, 'fatal', 'Add credit'],
  [
    'a failed request',
    { end: { error: { code: -32603, message: 'Internal error', data: 'Rate limit' } } },
    'limit',
    'Rate',
  ],
  ['no sign-in', { session: { error: { code: -32000, message: 'Who?' } } }, 'fatal', 'sign in'],
  ['a full context', { steps: ['Done.'], end: { result: { stopReason: 'max_tokens' } } }, 'context', 'tokens'],
  ['an exit in mid-turn', { steps: ['Done.', { exit: 0 }] }, 'error', 'exited with code 0 in the middle'],
])('%s is never "finished"', async (_, script, kind, words) => {
  expect(await run(script)).toMatchObject({
    trouble: { kind, message: expect.stringContaining(words) },
    statement: { outcome: 'unclear' },
  });
});

test('a command that does not speak the protocol stops the run, with what it printed', async () => {
  const { trouble } = await run({}, {}, 'echo "No such flag" >&2; exit 2');
  expect(trouble).toEqual({ kind: 'fatal', message: expect.stringMatching(/code 2 before .*: No such flag$/) });
});

const options = ['small', 'large'].map((value) => ({ value, name: value }));
const withModels = {
  session: {
    configOptions: [{ id: 'm', name: 'Model', category: 'model', type: 'select', currentValue: 'small', options }],
  },
};

test('the model is chosen among those that the agent offers', async () => {
  expect((await run(withModels, { model: 'large' })).finalText).toBe('The model is large.');
});

test('a model that it does not offer stops the run before the prompt', async () => {
  const { trouble, finalText } = await run({ ...withModels, steps: ['Working.'] }, { model: 'huge' });
  expect([trouble, finalText]).toEqual([{ kind: 'fatal', message: expect.stringContaining('small, large') }, '']);
});

test.each([
  [['Done.', 'Error: Authentication failed with provider (HTTP 401).'], 'fatal'],
  [['Err', 'or: 429 Too many requests'], 'limit'],
  [['Done.', '\n\nUpgrade your plan to continue'], 'fatal'],
  [['Ran into this error: Server error: overloaded.\n\nPlease retry.'], 'transient'],
  [['Done.', 'Network error: Could not connect.\n\nPlease resend your message to try again.'], 'transient'],
  [['Done.', 'The provider refused this request.'], 'error'],
  [['The test prints:\n\nError: 401 Unauthorized'], 'error'],
  [['Error: 429 is mishandled.\n<verdict>reject</verdict>'], undefined],
  [['I fixed "', 'Error: 401', '" in the client.'], undefined],
])('a turn that ends in %j has the error %s, whatever the result file says', (pieces, kind) => {
  const message = new LastMessage();
  pieces.forEach((piece) => message.add(piece));
  const ending = message.findError() ?? { type: 'outcome', finalText: '' };
  expect(read('acp', [ending], { result: FINISHED }).trouble?.kind).toBe(kind);
});
