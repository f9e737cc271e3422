import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Project } from '../../support/project.js';
import { harness } from './harness.js';
import { call, done } from './script.js';

const files = { Makefile: 'test:\n\tfalse\n' };
const rename = call('edit_file', { path: 'Makefile', old_text: 'test:', new_text: 'old:' });
const giveUp = call('declare_failed', { reason: 'Red.' });

test('a check that has vanished since the task opened is a failure, even after a resume', async () => {
  const agent = await harness([rename, call('ask_user', { question: 'Enough?' }), done(), giveUp], { files });
  await agent.work('Fix the tests');
  expect(await (await agent.reopen()).work('Yes')).toMatchObject({ outcome: 'failed' });
  expect(agent.requests[3]!.latest).toContain('no longer has its check `make test`');
});

test.each([
  ['a found check that is gone is left out', true, [rename], 'done'],
  ['a found check that is still there binds', true, [], 'failed'],
  ['a named check always binds', false, [rename], 'failed'],
])('in the loop, %s', async (_, found, edits, outcome) => {
  const checks = [{ command: 'make test', folder: '', found }];
  const agent = await harness([...edits, done(), giveUp], { files, checks });
  expect(await agent.work('Go')).toMatchObject({ outcome });
});

test("in a subfolder, the repository's checks and AGENTS.md hold, and file tools stay inside", async () => {
  const project = new Project({
    Makefile: 'test:\n\tcat red; false\n',
    red: 'Crimson',
    'AGENTS.md': 'Tabs.',
    'src/a': '',
  });
  const script = [done(), call('read_file', { path: '../red' }), giveUp];
  const agent = await harness(script, { root: join(project.root, 'src') });
  await agent.work('Go');
  expect(agent.requests.map(({ latest }) => latest)).toEqual(
    [/Tabs\./, /a check failed[^]*Crimson/, /outside the workspace/].map((pattern) => expect.stringMatching(pattern)),
  );
});
