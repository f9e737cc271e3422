import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { describeDamagedSessions, findSession, listSessions } from '../../../src/agents/builtin/sessions.js';
import { harness } from './harness.js';
import { call, done } from './script.js';

/** A session whose lines are a prompt, a reply with two calls, and the intent and the result of each. */
async function interruptedSession() {
  const calls = ['a', 'b'].flatMap((path) => call('write_file', { path, content: '' }).calls);
  const agent = await harness([{ calls }, done()], { checks: [] });
  await agent.work('Go', { until: ({ kind, entry }) => kind === 'model' && entry > 1 });
  return { ...agent, file: join(agent.session.folder, 'conversation.jsonl') };
}

test.each([
  [2, 'not JSON'],
  [3, '\0\0\0'],
  [4, '{"type":"result"}'],
  [6, 'null'],
])('a session whose line %i has become %j names it, repeats no call and finishes', async (line, damage) => {
  const agent = await interruptedSession();
  const lines = readFileSync(agent.file, 'utf8').split('\n');
  lines[line - 1] = damage;
  writeFileSync(agent.file, lines.join('\n'));

  const { session, work } = await agent.reopen();

  expect(session.conversation.warnings).toEqual([`Line ${line} of ${agent.file} is damaged, and is left out.`]);
  expect(session.conversation.entries).toHaveLength(6);
  expect(await work()).toMatchObject({ outcome: 'done' });
  expect(agent.results().map(({ name }) => name)).toEqual(['write_file', 'write_file', 'declare_done']);
  expect(agent.requests[1]!.text).toContain('A part of this conversation is lost');
});

test('a torn last line is named once', async () => {
  const agent = await interruptedSession();
  appendFileSync(agent.file, '{"type":"rep');
  expect((await agent.reopen()).session.conversation.warnings).toEqual([
    expect.stringMatching(/^Line 7 .* half written/),
  ]);
  expect((await agent.reopen()).session.conversation.warnings).toEqual([]);
});

test('a session with a damaged record is named, and hides no other', async () => {
  const [damaged, whole] = [(await harness([done()])).session, (await harness([done()])).session];
  writeFileSync(join(damaged.folder, 'session.json'), '{"id":');

  expect(listSessions().map(({ id }) => id)).toEqual([whole.id]);
  expect(describeDamagedSessions()).toEqual([expect.stringContaining(join(damaged.folder, 'session.json'))]);
  expect(() => findSession(damaged.id)).toThrow('is damaged');
});
