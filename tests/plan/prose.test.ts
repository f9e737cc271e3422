import { expect, test } from '@jest/globals';
import { load } from './helpers.js';

test("a JSON task's text is every field that the loop does not act on", async () => {
  const steps = [{ text: 'Add the column', completed: false }, 'Migrate'];
  const task = { id: 'a', title: 'Store', description: 'Keep dates.', steps, notes: '', files: 'db.js', passes: false };
  expect((await load([task])).tasks[0].text).toBe(
    'Keep dates.\n\nsteps:\n  - text: Add the column\n  - Migrate\nfiles: db.js',
  );
});

test('a description that serves as the title is not said twice', async () => {
  expect((await load([{ description: 'Store' }])).tasks[0].text).toBe('');
});

test("a JSON plan's context is what it says beside its tasks", async () => {
  const about = { project: 'To-do', branchName: 'a', constraints: ['No new packages'], description: 'Dates.' };
  expect((await load({ ...about, tasks: [{ title: 'A' }] })).context).toBe(
    'Dates.\n\nconstraints:\n  - No new packages',
  );
});

test.each([
  [
    { manual: true, model: 'small' },
    { manual: true, model: 'small' },
  ],
  [{ assignee: 'Human' }, { manual: true, model: undefined }],
  [
    { manual: 'See the handbook', model: { name: 'User' } },
    { manual: false, model: undefined },
  ],
  [{ closes: [12, '#3', 'a/b#4', 'the gap\nFixes #9'] }, { closes: ['#12', '#3', 'a/b#4'] }],
])('reads the fields %j', async (fields, expected) => {
  expect((await load([{ title: 'A', ...fields }])).tasks[0]).toMatchObject(expected);
});

test.each([
  ['Try it on a phone [manual]', { manual: true }],
  ['**Human:** sign the contract', { manual: true }],
  ['Write the manual and link [manual](a.md)', { manual: false }],
  ['Rename [model: small]', { model: 'small' }],
])('reads the tags of %j', async (line, expected) => {
  expect((await load(`- [ ] ${line}`, 'a.md')).tasks[0]).toMatchObject(expected);
});

test("a checklist's text and context are as written", async () => {
  const text =
    '# Dates\n\nItems get dates.\n\n## Work\n- [ ] Store\n  - In `db.js`\n    - As ISO\n\n## Constraints\nNo packages.\n\n## Log\nMonday';
  expect(await load(text, 'a.md')).toMatchObject({
    context: 'Items get dates.\n\n## Constraints\nNo packages.',
    tasks: [{ text: '- In `db.js`\n  - As ISO' }],
  });
});
