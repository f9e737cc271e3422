import { expect, test } from '@jest/globals';
import { loadPlan } from '../../src/plan/load.js';
import { inMemory, recordOf } from './helpers.js';

const PATH = '.taskmaster/tasks/tasks.json';
const fileWith = (status = 'pending', step = 'in-progress') => ({
  master: { tasks: [{ id: 1, title: 'Other', status: 'pending' }] },
  tags: {
    tasks: [
      {
        ...{ id: 1, title: 'Store', details: 'In db.js', testStrategy: 'Read one back', status },
        subtasks: [
          { id: 1, title: 'Field', status: 'done' },
          { id: 2, title: 'Index', details: 'On the name', status: step },
          { id: 3, title: 'Cache', status: 'cancelled' },
        ],
      },
      { id: 2, title: 'Show', status: 'pending', dependencies: ['1.2'] },
      { id: 3, title: 'Old', status: 'done', dependencies: [99] },
      { id: 4, title: 'Some day', status: 'deferred' },
    ],
    metadata: { description: 'Notes get tags' },
  },
});
const load = (more = {}, reading?) =>
  loadPlan(PATH, inMemory({ [PATH]: fileWith(), '.taskmaster/state.json': { currentTag: 'tags' }, ...more }), reading);

test('reads the current tag, whose subtasks are steps', async () => {
  expect(await load()).toMatchObject({
    name: 'tags',
    context: 'Notes get tags',
    tasks: [
      {
        criteria: ['Field', 'Index', 'Read one back'],
        text: expect.stringMatching(/db.js[^]*On the name[^]*already: Field\n.*out: Cache/),
      },
      { dependsOn: ['1'] },
      { done: true },
      { optional: true },
    ],
  });
});

test('a tick marks the task and its open subtasks, and does not reword it', async () => {
  const plan = await load();
  const content = recordOf(plan.tick('1'));
  expect(content.toString()).toBe(JSON.stringify(fileWith('done', 'done'), null, 2));
  expect((await load({ [PATH]: content })).tasks[0]).toMatchObject({ done: true, wording: plan.tasks[0].wording });
});

test.each([
  [{}, 'Other'],
  [{ '.taskmaster/config.json': { global: { defaultTag: 'tags' } } }, 'Store'],
])('with no tag in use, reads the default one: %j', async (more, title) => {
  expect((await load({ '.taskmaster/state.json': undefined, ...more })).tasks[0].title).toBe(title);
});

test('a reading keeps its tag when another is in use', async () => {
  const { reading } = await load();
  expect((await load({ '.taskmaster/state.json': { currentTag: 'master' } }, reading)).name).toBe('tags');
});

test('names the tags when the current one has no tasks', async () => {
  await expect(load({ '.taskmaster/state.json': { currentTag: 'gone' } })).rejects.toThrow(
    '"gone" has no tasks. The tags are master, tags.',
  );
});

test('reads a file from before tags', async () => {
  expect((await load({ [PATH]: fileWith().tags })).tasks).toHaveLength(4);
});

test('reads and ticks the tasks/tasks.json of its first versions in the same way', async () => {
  const plan = await loadPlan('tasks/tasks.json', inMemory({ 'tasks/tasks.json': fileWith().tags }));
  expect(plan.tasks).toMatchObject([{ criteria: ['Field', 'Index', 'Read one back'] }, { dependsOn: ['1'] }, {}, {}]);
  expect(recordOf(plan.tick('1')).toString()).toBe(JSON.stringify(fileWith('done', 'done').tags, null, 2));
});

test("another tool's tasks.json keeps its own fields", async () => {
  const file = { branchName: 'ralph/mine', tasks: [{ title: 'Store', testStrategy: 'Read one back' }] };
  expect((await loadPlan('tasks/tasks.json', inMemory({ 'tasks/tasks.json': file }))).branchName).toBe('ralph/mine');
});
