import { appendFileSync, readdirSync, readFileSync, statSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Checkpoints } from '../../../src/agents/builtin/checkpoints.js';
import { cleanSessions, latestSession, listSessions, openSession } from '../../../src/agents/builtin/sessions.js';
import type { SessionStep } from '../../../src/agents/builtin/types.js';
import { expireSessions } from '../../../src/cli/agent/expire-sessions.js';
import { settingsSchema } from '../../../src/lib/config/schema.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import type { ModelRequest } from '../../support/model-server.js';
import { harness } from './harness.js';
import { call, done } from './script.js';

describe('after a crash', () => {
  const grow = call('edit_file', { path: 'a.txt', old_text: 'a', new_text: 'ab' });

  /** Leaves the session as a crash would, after the edit and before its result was recorded. */
  async function crashedInEdit() {
    const agent = await harness([grow, done()], { files: { 'a.txt': 'a' } });
    await agent.work('Go', { until: (step: SessionStep) => step.kind === 'model' && step.entry > 1 });
    const file = join(agent.session.folder, 'conversation.jsonl');
    truncateSync(file, statSync(file).size - 10);
    return agent;
  }

  test('an edit that was made is not made again', async () => {
    const agent = await crashedInEdit();
    expect(await (await agent.reopen()).work()).toMatchObject({ outcome: 'done' });
    expect([agent.read('a.txt'), agent.requests.length, agent.requests[1]!.latest]).toEqual([
      'ab',
      2,
      'a.txt was changed.',
    ]);
  });

  test('an edit that was only about to be made is made', async () => {
    const agent = await crashedInEdit();
    writeFiles(agent.root, { 'a.txt': 'a' });
    await (await agent.reopen()).work();
    expect(agent.read('a.txt')).toBe('ab');
  });

  test('a finished task is not worked on again, and a torn line does no harm', async () => {
    const agent = await harness([done()]);
    await agent.work('Go');
    appendFileSync(join(agent.session.folder, 'conversation.jsonl'), '{"type":"pro');
    expect(await (await agent.reopen()).work()).toMatchObject({ outcome: 'done' });
    expect(agent.requests).toHaveLength(1);
    await (await agent.reopen()).work('More');
    expect((await agent.reopen()).session.conversation.state.task).toBe('More');
  });
});

test('a new prompt comes before the calls that were still due, and those are not run', async () => {
  const turn = { calls: [...call('delete_file', { path: 'a' }).calls, ...done().calls] };
  const agent = await harness([turn, done()], { files: { a: '' } });
  await agent.work('Tidy', { until: (step: SessionStep) => step.kind === 'tool' });
  await (await agent.reopen()).work('Keep a');
  expect(agent.has('a')).toBe(true);
  expect(agent.requests[1]!.latest).toMatch(/not run[^]*not run[^]*Keep a/);
});

test('a step that is asked for twice, or out of turn, happens once and in turn', async () => {
  const { runtime, requests, results } = await harness([call('list_dir')]);
  await runtime.prompt('Go');
  const agent = runtime.agent(new AbortController().signal);
  await Promise.all(
    (['tool', 'compact', 'model', 'model', 'tool', 'tool'] as const).map((kind) => agent.perform(kind)),
  );
  expect([requests.length, results().length]).toEqual([1, 1]);
});

describe('endings', () => {
  test('words alone are no declaration', async () => {
    const agent = await harness([{ text: 'All done.' }]);
    expect(await agent.work('Go')).toEqual({ outcome: 'answered', summary: 'All done.' });
    expect(agent.requests.slice(1).map(({ latest }) => latest)).toEqual(
      Array(2).fill(expect.stringContaining('no tool')),
    );
  });

  test('a question with nobody to answer ends the task, and the answer carries it on', async () => {
    const both = {
      calls: [
        ...call('ask_user', { question: 'Which?' }).calls,
        ...call('write_file', { path: 'a', content: '' }).calls,
      ],
    };
    const agent = await harness([both, done()]);
    expect(await agent.work('Go')).toEqual({ outcome: 'question', summary: 'Which?' });
    await agent.work('The first');
    expect(agent.requests[1]!.latest).toMatch(/passed on[^]*was not run[^]*The first/);
    expect(agent.has('a')).toBe(false);
  });

  test.each([
    [{ turns: 2 }, 'anthropic', { outcome: 'turns' }, 2],
    [{ turns: 9, tokens: 300 }, 'anthropic', { trouble: { kind: 'budget' } }, 3],
    [{ turns: 9, costUsd: 0.001 }, 'anthropic', { trouble: { kind: 'budget' } }, 2],
    [{ turns: 9, costUsd: 5 }, 'openai-compatible', { trouble: { kind: 'fatal' } }, 1],
  ] as const)('%j holds with %s', async (limits, provider, end, requests) => {
    const agent = await harness([call('list_dir')], { limits, provider, model: 'claude-sonnet-4-6' });
    expect(await agent.work('Go')).toMatchObject(end);
    expect(agent.requests).toHaveLength(requests);
  });
});

describe('compaction', () => {
  const files = Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`${number}`, `content-${number}`]));
  const reading = (last: number) =>
    [1, 2, 3, 4, 5].map((number) => ({
      ...call('read_file', { path: `${number}` }),
      usage: { input: number === 5 ? last : 100 },
    }));
  const contentsIn = ({ text }: ModelRequest) => text.match(/(?<=content-)\d/g)?.join('');

  test('at 80% of the window, all but the last three turns are summarised and archived', async () => {
    const agent = await harness([...reading(8000), { text: 'I read two files.' }, done()], { files, window: 10_000 });
    await agent.work('Read them all', {
      until: (step: SessionStep) => step.kind === 'model' && agent.requests.length === 6,
    });
    await (await agent.reopen()).work();
    const [summarising, after] = agent.requests.slice(5);
    expect([contentsIn(summarising!), summarising!.tools]).toEqual(['12', []]);
    expect([contentsIn(after!), after!.turn]).toEqual(['345', 3]);
    expect(after!.text).toMatch(/# Files[^]*I read two files\.[^]*Read them all/);

    const archive = join(agent.session.folder, 'archive');
    expect(readFileSync(join(archive, readdirSync(archive)[0]!), 'utf8')).toContain('content-1');
  });

  test.each([
    [{}, 7900],
    [{ threshold_pct: 90 }, 8500],
    [{ enabled: false }, 9900],
  ])('with %j, %i tokens are left alone', async (compaction, tokens) => {
    const agent = await harness([...reading(tokens), done()], { files, window: 10_000, settings: { compaction } });
    await agent.work('Go');
    expect(contentsIn(agent.requests[5]!)).toBe('12345');
  });

  test('an answer does not take the place of the task', async () => {
    const script = [call('ask_user', { question: 'Colour?' }), ...reading(8000), { text: 'Short.' }, done()];
    const agent = await harness(script, { files, window: 10_000 });
    await agent.work('Paint it');
    await agent.work('Blue');
    expect(agent.requests.at(-1)!.text).toContain('# The task in hand\n\nPaint it\n\nBlue');
  });

  test('no room for the reply is an overflow too', async () => {
    const message = 'input length and `max_tokens` exceed context limit: 140000 + 64000 > 200000';
    const agent = await harness([...reading(100), { status: 400, message }, { text: 'Short.' }, done()], { files });
    expect(await agent.work('Go')).toMatchObject({ outcome: 'done' });
    expect(contentsIn(agent.requests.at(-1)!)).toBe('345');
  });

  test('an overflow that no summary cures ends the work', async () => {
    const tooLong = { status: 400, message: 'prompt is too long' };
    const agent = await harness(
      ({ tools, turn }) =>
        !tools.length ? { text: 'Short.' } : agent.requests.length <= 5 ? reading(100)[turn]! : tooLong,
      { files },
    );
    expect(await agent.work('Go')).toMatchObject({ trouble: { kind: 'context' } });
    expect(
      agent.requests
        .slice(5)
        .filter(({ tools }) => tools.length)
        .map(({ turn }) => turn),
    ).toEqual([5, 3, 0]);
  });
});

describe('the store', () => {
  const create = (id: string, kind: 'user' | 'loop', daysOld: number) => {
    const session = openSession({ id, kind, workspace: '/app' });
    const then = new Date(Date.now() - daysOld * 86_400_000);
    utimesSync(join(session.folder, 'session.json'), then, then);
    return session;
  };

  test("the loop's sessions are never the one to resume", () => {
    for (const session of [create('mine', 'user', 2), create('older', 'user', 3), create('attempt', 'loop', 1)])
      session.close();
    expect([latestSession('/app')?.id, latestSession('/other')]).toEqual(['mine', undefined]);
  });

  test("a repository's clean_after_days spares checkpoints and other workspaces, and the user's does not", async () => {
    const [plain, saved] = [create('plain', 'user', 9), create('saved', 'user', 9)];
    for (const session of [plain, saved]) session.close();
    await new Checkpoints(saved.folder, tempFolder()).create('mine');
    const settings = settingsSchema.parse({ session: { clean_after_days: 1 } });
    expect([expireSessions('/other', settings), expireSessions('/app', settings)]).toEqual([[], ['plain']]);
    writeFiles(process.env.RALPH_HOME!, { 'config.toml': '[session]\nclean_after_days = 5' });
    expect(expireSessions('/app', settings)).toEqual(['saved']);
  });

  test('a session in use can be neither opened nor cleaned', () => {
    const busy = create('busy', 'user', 40);
    for (const session of [create('old', 'user', 31), create('young', 'user', 29)]) session.close();
    expect(() => create('busy', 'user', 0)).toThrow('in use');
    expect(cleanSessions(30)).toEqual(['old']);
    expect(listSessions().map(({ id }) => id)).toEqual(['young', 'busy']);
    busy.close();
  });
});
