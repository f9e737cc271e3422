import { join } from 'node:path';
import { addTask } from '../../src/plan/add-task.js';
import { loadPlan } from '../../src/plan/load.js';
import { filesOnDisk } from '../../src/workspace/checks/discover.js';
import { tempFolder, writeFiles } from '../support/folders.js';

const TASK = { title: 'Stop the "leak"', description: '- [ ] It grows.\n# A lot' };
const TITLE = JSON.stringify(TASK.title);
const TEXT = JSON.stringify(TASK.description);

async function add(path: string, files: Record<string, string>): Promise<[string, string]> {
  const disk = filesOnDisk(writeFiles(join(tempFolder(), 'plan'), files));
  const [changed, content] = await addTask(await loadPlan(path, disk), disk, TASK);
  return [changed, content.toString()];
}

test.each([
  [
    'prd.json',
    '{\r\n\t"userStories": [\r\n\t\t{\r\n\t\t\t"id": "US-009",\r\n\t\t\t"title": "A",\r\n\t\t\t"priority": 4,\r\n\t\t\t"passes": true\r\n\t\t}',
    `,\r\n\t\t{\r\n\t\t\t"id": "US-010",\r\n\t\t\t"title": ${TITLE},\r\n\t\t\t"description": ${TEXT},\r\n\t\t\t"priority": 5,\r\n\t\t\t"passes": false\r\n\t\t}`,
    ' // last\r\n\t]\r\n}',
  ],
  [
    'tasks.json',
    '{"master": {"tasks": [{"id": 1, "title": "A", "status": "done"}',
    `, { "id": 2, "title": ${TITLE}, "description": ${TEXT}, "status": "pending" }`,
    ']}, "other": {"tasks": []}}',
  ],
  [
    'plan.yaml',
    'tasks:\n  - name: A\n    done: true\n    notes: |\n      - one\n\n      two',
    `\n  - name: ${TITLE}\n    description: ${TEXT}\n    done: false`,
    '\n\n# The end\nproject: P\n',
  ],
  [
    'plan.md',
    '# Plan\n\n* [x] A\n  * [x] B',
    '\n* [ ] Stop the "leak"\n  It grows. # A lot',
    '\n\n## Optional\n\n* [ ] C\n',
  ],
  ['plan.md', '1. [x] A', '\n2. [ ] Stop the "leak"\n   It grows. # A lot', ''],
  [
    'plan.md',
    '# Plan\n\n### Task 1: A\n\n- [x] One\n\n### Task 2: B\n\n- [x] Two',
    '\n\n### Task 3: Stop the "leak"\n\nIt grows. # A lot\n\n- [ ] Done',
    '\n\n## Notes\n',
  ],
])('%s gains a task like its last one, and no other byte changes (%#)', async (path, before, added, after) => {
  expect(await add(path, { [path]: before + after })).toEqual([path, before + added + after]);
});

test('a folder of specs gains a file that comes last', async () => {
  expect(await add('specs', { 'specs/09-login.spec.md': '# Log in\n' })).toEqual([
    'specs/10-stop-the-leak.spec.md',
    `# ${TASK.title}\n\n${TASK.description}\n`,
  ]);
});

test('a Backlog.md folder gains a task with the next id', async () => {
  const task = '---\nid: task-7\ntitle: A\nstatus: Done\n---\n';
  const [path, content] = await add('backlog/tasks', { 'backlog/tasks/task-7 - A.md': task });
  expect(path).toBe('backlog/tasks/task-8 - stop-the-leak.md');
  expect(content).toContain(`id: task-8\ntitle: ${TITLE}\nstatus: To Do\n`);
});

test('a plan that cannot take a task says so', async () => {
  await expect(add('plan.yaml', { 'plan.yaml': 'tasks: [{title: A}]\n' })).rejects.toThrow(
    'cannot be added to plan.yaml without changing its other tasks. Write it in by hand.',
  );
});
