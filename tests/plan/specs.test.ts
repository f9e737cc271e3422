import { expect, test } from '@jest/globals';
import { loadPlan } from '../../src/plan/load.js';
import { inMemory, recordOf } from './helpers.js';

const files = {
  'specs/10-pay.spec.md':
    '---\nambiguous: true\ndepends_on: [2-log in]\n---\n# Pay\n- prose\n## Acceptance\n- [ ] Charged\n',
  'specs/2-log in.spec.md': 'Log in.\nThen out.\n',
  'specs/._2-log in.spec.md': '\0',
  'specs/notes.md': '- [ ] Not a spec',
  'specs/program.md': 'Be brief.',
};
const load = (more = {}) => loadPlan('specs', inMemory({ ...files, ...more }));
const withRecord = ({ records }, more = {}) => load({ ...Object.fromEntries(records), ...more });
const tickAll = (plan, tasks = plan.tasks) => tasks.reduce((current, task) => current.tick(task.key), plan);

test('each spec is a task, in name order', async () => {
  const plan = await load();
  expect(plan).toMatchObject({
    format: 'specs',
    prompt: 'specs/program.md',
    records: new Map([['specs/ralph-done.txt', Buffer.alloc(0)]]),
  });
  expect(plan.tasks).toMatchObject([
    { id: '2-log in', title: '2-log in', file: 'specs/2-log in.spec.md', ambiguous: false },
    { id: '10-pay', title: 'Pay', ambiguous: true, criteria: ['Charged'], dependsOn: [plan.tasks[0].key] },
  ]);
});

test.each(['\n', '\ufeff \r\n\r\n'])('front matter is read after %j', async (lead) => {
  const plan = await load({ 'specs/1.spec.md': `${lead}---\nambiguous: true\n---\n# First\n` });
  expect(plan.tasks[0]).toMatchObject({ title: 'First', ambiguous: true });
});

test('the record is the same whatever the order of ticks', async () => {
  const plan = await load();
  const content = recordOf(tickAll(plan));
  expect(content.toString()).toMatch(/^10-pay\.spec\.md \w+\n2-log%20in\.spec\.md \w+\n$/);
  expect(recordOf(tickAll(plan, plan.tasks.toReversed()))).toEqual(content);
});

test('a spec is open again when its text changes, and not when its line endings do', async () => {
  const finished = tickAll(await load());
  const resaved = await withRecord(finished, { 'specs/2-log in.spec.md': '\ufeffLog in.\r\nThen out.' });
  expect(resaved.tasks.map((task) => task.done)).toEqual([true, true]);

  const changed = await withRecord(finished, { 'specs/2-log in.spec.md': 'Log in twice.' });
  expect(changed.tasks.map((task) => task.done)).toEqual([false, true]);
  expect(recordOf(tickAll(changed)).toString().trim().split('\n')).toHaveLength(2);
});

test.each([
  [{ 'specs/a.spec.md': '---\nambiguous: maybe\n---\n' }, 'specs/a.spec.md:1: front matter: "ambiguous" must be'],
  [{ 'specs/a.spec.md': '---\na: 1\na: 2\n---\n' }, 'specs/a.spec.md:3: not valid YAML'],
  [{ 'specs/a.spec.md': 'A', 'specs/ralph-done.txt': '<<<<<<< HEAD\n' }, 'ralph-done.txt:1: a git conflict marker'],
  [{ 'specs/a.md': 'A' }, 'holds no *.spec.md file'],
])('refuses %j', async (folder, message) => {
  await expect(loadPlan('specs', inMemory(folder))).rejects.toThrow(message);
});
