import { expect, test } from '@jest/globals';
import { loadPlan } from '../../src/plan/load.js';
import { outline } from '../../src/plan/order.js';
import { inMemory, load, recordOf, ticked } from './helpers.js';

const PLAN = `# Tags

Notes get tags.

### Task 1: Store tags
Files: db.js
- [x] **Step 1: add the field**
- [ ] test it
- [ ]* benchmark it

#### Notes
- [ ] mind the index

### Task 2a - Show tags
- [ ] add the view
`;
const titles = async (text) => (await load(text, 'a.md')).tasks.map(({ title }) => title);

test('a heading is one task, and its boxes are its steps', async () => {
  expect(await load(PLAN, 'a.md')).toMatchObject({
    name: 'Tags',
    context: 'Notes get tags.',
    declaresOrder: false,
    tasks: [
      { id: '1', title: 'Store tags', line: 5, done: false, text: expect.stringMatching(/^Files[^]*index$/) },
      { id: '2a', title: 'Show tags', criteria: ['add the view'] },
    ],
  });
});

test('a tick fills the required boxes of one task, and leaves its wording as it was', async () => {
  const text = await ticked(PLAN, 'a.md', 0);
  expect(text).toBe(PLAN.replace('[ ] test', '[x] test').replace('[ ] mind', '[x] mind'));
  expect((await load(text, 'a.md')).tasks[0]).toMatchObject({
    done: true,
    wording: (await load(PLAN, 'a.md')).tasks[0].wording,
  });
});

test.each(['\n', '\r\n'])('a task with no box gets one when it is ticked (%j)', async (eol) => {
  const text = '## Task 1: A\nWords\n## Task 2: B\n\n## Task 3: C'.replaceAll('\n', eol);
  const plan = (await load(text, 'a.md')).tick('3').tick('1');
  const expected = '## Task 1: A\n\n- [x] Done\n\nWords\n## Task 2: B\n\n## Task 3: C\n\n- [x] Done';
  expect(recordOf(plan).toString()).toBe(expected.replaceAll('\n', eol));
  const facts = ({ tasks }) => tasks.map(({ done, line, wording }) => ({ done, line, wording }));
  expect(facts(await load(recordOf(plan), 'a.md'))).toEqual(facts(plan));
});

test.each([
  ['## US-001: Log in\n- [ ] a\n- [ ] b', ['Log in']],
  ['## ✅ **Iteration 2.5: Log in**\n- [ ] a', ['Log in']],
  ['## Task 1 Log in\n- [ ] a\n## Task 2 Log out\n- [ ] b', ['Log in', 'Log out']],
  ['## Task 1: Both\n### Task 1.1: In\n- [ ] a\n### Task 1.2: Out\n- [ ] b', ['In', 'Out']],
  ['- [ ] First\n## Task 1: Then\n- [ ] a\n## Also\n- [ ] Last', ['First', 'Then', 'Last']],
  ['## Phase 1: Log in\n- [ ] a\n- [ ] b', ['a', 'b']],
  ['## User Story 1: Log in\n- [ ] T001 a\n- [ ] T002 b', ['a', 'b']],
  ['# Task 12: Accounts\n- [ ] a\n- [ ] b', ['a', 'b']],
  ['- [ ] a\n## Task 1: More about a\nWords', ['a']],
  ['## Task 1: Log in\n- [ ] a\n## Task 1 results\nWords', ['Log in']],
  ['## Task 1: Log in\nWords\n## Success Criteria\n- [ ] a', ['Log in']],
  ['## Tasks\n### 1. Log in\n- [ ] a\n- [ ] b', ['Log in']],
  ['## Tasks\n### 1. Log in\n- [ ] 1.1 a\n- [ ] 1.2 b', ['a', 'b']],
  ['```\n## Task 1: Example\n```\n- [ ] a', ['a']],
])('the tasks of %j', async (text, expected) => {
  expect(await titles(text)).toEqual(expected);
});

test('boxes that say how to check the whole plan are named, and not run', async () => {
  const plan = await load(`${PLAN}\n## Success Criteria\n- [ ] All is well`, 'a.md');
  expect([plan.tasks.length, plan.doubts]).toEqual([2, [expect.stringMatching(/a.md:17: .*not run/)]]);
});

test.each([
  ['Optional', true],
  ['🔄 Future Enhancements (Post-MVP)', true],
  ['5. Nice to have', true],
  ['Phase 4: Stretch goals', true],
  ['Remaining Tasks (Optional)', true],
  ['Release (Priority: P4 - OPTIONAL)', true],
  ['Out of scope', true],
  ['Optional chaining', false],
  ['Future-proof the API', false],
  ['Deferred loading', false],
  ['Login (not optional)', false],
  ['Low Priority', false],
])('the section %j is optional: %j', async (heading, optional) => {
  const { tasks } = await load(`# Plan\n- [ ] a\n## ${heading}\n### Lower\n- [ ] b\n## Next\n- [ ] c`, 'a.md');
  expect(tasks.map((task) => task.optional)).toEqual([false, optional, false]);
});

test("a plan's own title does not make it optional", async () => {
  expect((await load('# Future work\n- [ ] a', 'a.md')).tasks[0].optional).toBe(false);
});

test('the first reading takes every box for a task, and no section for optional', async () => {
  const files = inMemory({ 'a.md': `${PLAN}## Optional\n- [ ] A dark theme` });
  const { tasks } = await loadPlan('a.md', files, { version: 1 });
  expect([tasks.length, tasks.at(-1).optional]).toEqual([6, false]);
});

test('a task that names no dependencies, or names them in prose, waits for all before it', async () => {
  const lines = ['', '**Depends on:** Task 1', 'Depends on: 1.', 'Depends on: Task 2 being green', 'Depends on: none'];
  const plan = await load(lines.map((line, at) => `## Task ${at + 1}: Do\n${line}\n- [ ] a\n`).join(''), 'a.md');
  expect(plan.tasks.map(({ dependsOn }) => dependsOn)).toEqual([[], ['1'], ['1'], ['2', '3'], []]);
  expect(outline(plan).width).toBe(2);
});

test('an OpenSpec change is named after its folder, and its proposal is context', async () => {
  const path = 'openspec/changes/add-tags/tasks.md';
  const files = {
    [path]: '## 1. Store\n- [ ] 1.1 Add the field',
    'openspec/changes/add-tags/proposal.md': '## Why\nTo find notes.\n',
  };
  expect(await loadPlan(path, inMemory(files))).toMatchObject({ name: 'add-tags', context: '## Why\nTo find notes.' });
});
