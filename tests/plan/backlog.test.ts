import { expect, test } from '@jest/globals';
import { loadPlan } from '../../src/plan/load.js';
import { changedRecords } from '../../src/plan/ticks.js';
import { inMemory } from './helpers.js';

const BODY =
  '\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 It is saved\n<!-- AC:END -->\n\n## Notes\n- prose\n';
const pathOf = (id) => `backlog/tasks/task-${id} - Do.md`;
const task = (id, fields = 'status: To Do') => ({
  [pathOf(id)]: `---\nid: TASK-${id}\ntitle: Do ${id}\n${fields}\n---\n${BODY}`,
});
const load = (...files) => loadPlan('backlog/tasks', inMemory(Object.assign({}, ...files)));

test('each file is a task, by its ordinal and then its number', async () => {
  const plan = await load(task(10), task(2, 'status: Done\nassignee: @ann'), task(11, 'ordinal: 5\nlabels: [manual]'), {
    'backlog/tasks/readme.md': 'Words',
    'backlog/config.yml': 'project_name: Notes',
  });
  expect(plan).toMatchObject({ format: 'backlog', name: 'Notes', doubts: [] });
  expect(plan.tasks).toMatchObject([
    { id: 'TASK-11', manual: true },
    { id: 'TASK-2', done: true },
    { id: 'TASK-10', done: false, file: pathOf(10), criteria: ['It is saved'] },
  ]);
});

test.each([
  ['status: To Do # soon', 'status: Done # soon'],
  ["status: 'In Progress'\r", "status: 'Done'\r"],
  ['status:', 'status: Done'],
  ['labels: []', 'status: Done\nlabels: []'],
])('a tick changes only %j in its own file', async (before, after) => {
  const plan = await load(task(1, before), task(2));
  const changed = Object.fromEntries(changedRecords(plan, plan.tick('TASK-1')));
  expect(changed).toEqual({ [pathOf(1)]: Buffer.from(task(1, after)[pathOf(1)]) });
  expect((await load(changed)).tasks[0]).toMatchObject({ done: true, wording: plan.tasks[0].wording });
});

test.each([
  ['[Offen, Fertig]', 'Fertig'],
  ['[To Do, Implemented, Done, Wontfix]', 'Done'],
  ['[To Do, "✅ Shipped", Archived]', '"✅ Shipped"'],
])("ticks in the project's own words: %s", async (statuses, word) => {
  const config = { 'backlog/config.yml': `statuses: ${statuses}` };
  const { records } = (await load(config, task(1))).tick('TASK-1');
  expect(records.get(pathOf(1)).toString()).toContain(`status: ${word}\n`);
  expect((await load(config, Object.fromEntries(records))).tasks[0].done).toBe(true);
});

test('a parent waits for its subtasks, and they for what it waits for', async () => {
  const plan = await load(
    task(1),
    task(2, 'dependencies: [task-01]'),
    task('2.1', 'parent_task_id: task-2'),
    task('2.2', 'parent_task_id: task-2\ndependencies: [task-2]'),
  );
  expect(plan.tasks.map(({ dependsOn }) => dependsOn)).toEqual([
    [],
    ['TASK-1', 'TASK-2.1'],
    ['TASK-1'],
    ['TASK-2', 'TASK-1'],
  ]);
});

test('a completed dependency is met, and a missing one is named', async () => {
  const plan = await load(task(3, 'dependencies: [task-1, task-2]'), { 'backlog/completed/task-1 - Old.md': '' });
  expect([plan.tasks[0].dependsOn, plan.doubts]).toEqual([[], [expect.stringMatching(/task-3 - Do.md:1: .*"task-2"/)]]);
});

test('names a task file that has no front matter', async () => {
  expect((await load(task(1), { [pathOf(2)]: '# Do' })).doubts).toEqual([expect.stringContaining('task-2 - Do.md:1')]);
});

test.each([
  ['Blocked', false],
  ['On Hold', false],
  ['Review', false],
  ['Archived', true],
  ['Shipped', true],
])('the status %s, which the project lists after Done, is done: %s', async (status, done) => {
  const plan = await load({ 'backlog/config.yml': `statuses: [To Do, Done, ${status}]` }, task(1, `status: ${status}`));
  expect(plan.tasks[0].done).toBe(done);
});

test('a dependency on a draft is not one on the task with its number', async () => {
  const plan = await load(task(1), task(2, 'dependencies: [DRAFT-1]'));
  expect([plan.tasks[1].dependsOn, plan.doubts]).toEqual([[], [expect.stringContaining('"DRAFT-1"')]]);
});

test('names a subfolder, whose tasks are not read', async () => {
  const plan = await load(task(1), { 'backlog/tasks/epics': undefined, 'backlog/tasks/epics/task-2 - Do.md': '' });
  expect(plan.doubts).toEqual([expect.stringMatching(/tasks\/epics.*not read/)]);
});
