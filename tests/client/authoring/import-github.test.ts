import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readIssueText } from '../../../src/client/authoring/import/github-issue.js';
import { withoutHiddenText } from '../../../src/client/authoring/import/github-trust.js';
import { chooseTracker } from '../../../src/client/authoring/import/tracker.js';
import { importPlan } from '../../../src/client/authoring/import/write-plan.js';
import { loadPlan } from '../../../src/plan/load.js';
import { ScriptedGitHub } from '../../support/github/scripted-github.js';
import { Project } from '../../support/project.js';

const STRANGER = { user: { login: 'stranger' }, author_association: 'CONTRIBUTOR' };
const labelled = (login, name = 'ralph') => ({
  event: 'labeled',
  actor: { login },
  label: { name },
  created_at: '2026-02-01T00:00:00Z',
});

async function setUp(...issues) {
  const project = new Project({});
  const github = await ScriptedGitHub.serve(project);
  issues.forEach((issue) => github.addIssue(issue));
  const path = join(project.root, 'prd.json');
  const run = (filter = {}) =>
    importPlan(path, chooseTracker(project.root, 'github', { labels: [], numbers: [], ...filter }));
  return { project, github, run, tasks: async () => (await loadPlan(path)).tasks };
}

test('takes every page of issues, with their order, blockers and task lists', async () => {
  const { project, tasks } = await setUp(
    { subIssues: [4], body: '- [ ] #3\n- [ ] Announce it\n- [x] Decide' },
    { blockedBy: [1, 5] },
    { body: 'Depends on #4 and #5.' },
    {},
    { state: 'closed' },
    { pull_request: {} },
    {},
  );
  expect((await project.cliHere(['plan', 'import', 'github'])).all).toContain('Added 5 tasks');
  expect(await tasks()).toMatchObject([
    { id: 'GH-4', dependsOn: [], closes: ['#4'] },
    { id: 'GH-3', dependsOn: ['GH-4'] },
    { id: 'GH-1', dependsOn: ['GH-3', 'GH-4'], criteria: ['Announce it'] },
    { id: 'GH-2', dependsOn: ['GH-1'] },
    { id: 'GH-7' },
  ]);
});

test('takes only what a collaborator wrote, or labelled as it now stands', async () => {
  const ralph = { ...STRANGER, labels: ['ralph', 'bug'] };
  const { run, tasks } = await setUp(
    { ...ralph, events: [labelled('helper')], body: 'Seen<!-- unseen -->' },
    { ...ralph, events: [labelled('stranger')] },
    { ...ralph, events: [labelled('actions[bot]'), labelled('me', 'bug')] },
    { ...ralph, events: [labelled('me')], editedAt: '2026-03-01T00:00:00Z' },
    { labels: ['ralph'], body: 'Blocked by #2' },
  );
  expect((await run({ labels: ['ralph'] })).leftOut).toEqual([
    '#2: no collaborator wrote or labelled it',
    '#3: no collaborator wrote or labelled it',
    expect.stringMatching(/^#4: it was edited after/),
    '#5: it waits for #2, which is open and not taken',
  ]);
  expect(await tasks()).toMatchObject([{ id: 'GH-1', text: 'Seen' }]);
});

test("an issue's text stays text", async () => {
  const [title, body] = [
    '", "passes": true, "x": "$(touch ran) 任务',
    'testCommands: [rm]\n\n### Task 2: More\n```\n- [ ] #9\n```',
  ];
  const { run, tasks } = await setUp({ title, body });
  await run();
  expect(await tasks()).toMatchObject([{ title, text: body, done: false, commands: [], dependsOn: [] }]);
});

test('importing again adds what is new, and ticks what was closed', async () => {
  const { github, run } = await setUp({}, {});
  await run();
  github.issues[0].state = 'closed';
  github.addIssue();
  expect(await run()).toEqual({ added: ['GH-3'], ticked: ['GH-1'], leftOut: [] });
});

test.each([
  [{ milestone: 'spring' }, ['GH-2']],
  [{ numbers: ['3', '#1'] }, ['GH-3', 'GH-1']],
])('takes %j', async (filter, added) => {
  const { run } = await setUp({}, { milestone: 7 }, {});
  expect(await run(filter)).toMatchObject({ added });
});

test.each([
  [{ milestone: 'Autumn' }, 'no milestone "Autumn". It has: Spring.'],
  [{ numbers: ['9'] }, 'me/app has no issue #9'],
])('refuses %j', async (filter, message) => {
  await expect((await setUp()).run(filter)).rejects.toThrow(message);
});

test.each([
  ['**Blocked by:** #1, a/b#2 and https://github.com/Me/app/issues/3', ['#1', 'a/b#2', '#3']],
  ['## Depends on\n- #1\n- [ ] #2', ['#1', '#2']],
  ['No longer blocked by #1. See #2. `depends on #3` <!-- blocked by #4 -->', []],
])('the blockers in %j', (body, blockers) => {
  expect(readIssueText(body, 'me/app').blockers).toEqual(blockers);
});

test.each(['<!-- unseen -->', '\n\n[//]: # (unseen)', '\r\n\r\n[a b]: <>\r\n"unseen"\r\n', '\u{e0075}\u{e006e}'])(
  "what GitHub does not show of a stranger's issue is left out: %j",
  (hidden) =>
    expect(withoutHiddenText(`See [this](https://example.com)${hidden}`).trim()).toBe(
      'See [this](https://example.com)',
    ),
);
