import { expect, test } from '@jest/globals';
import { planOf, Project } from '../support/project.js';

test('finds the plan in a ralph folder and prints it as JSON', async () => {
  const project = new Project({ 'scripts/ralph/prd.json': planOf(2, { T1: { passes: true } }) });
  const { stdout } = await project.cliHere(['plan', 'check', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({
    total: 2,
    done: 1,
    next: { id: 'T2', title: 'Task 2', line: 14 },
    tasks: [{ id: 'T1' }, { id: 'T2' }],
    warnings: [],
  });
});

test('shows the order, the width and the warnings, as plain text', async () => {
  const plan = planOf(5, {
    T1: { title: '\u001b[2JWipe\nthe screen', dependsOn: ['T2'] },
    T2: { acceptanceCriteria: Array(13).fill('More') },
    T3: { acceptanceCriteria: [] },
    T4: { optional: true },
    T5: { dependsOn: ['T4'] },
  });
  const { stdout, exitCode } = await new Project({ 'prd.json': plan }).cliHere(['plan', 'check']);
  expect(exitCode).toBe(0);
  expect(stdout).toContain(
    'Order:\n  T2  Task 2\n  T1  Wipe the screen\n  T3  Task 3\n\nUp to 2 tasks can run at once.',
  );
  expect(stdout).toMatch(/too large.*: T2\n+.*No acceptance criteria.*: T3\n+.*optional task.*: T5$/);
});

test('shows doubts as warnings, and refuses a plan that only seems done', async () => {
  const project = new Project({ 'open.md': '- [ ] A\n\n<br>\n- [ ] B', 'done.md': '- [x] A\n\n<br>\n- [ ] B' });
  const open = await project.cliHere(['plan', 'check', 'open.md']);
  expect([open.exitCode, open.stdout]).toEqual([0, expect.stringMatching(/warning: .*open.md:4: .*blank line/)]);
  const done = await project.cliHere(['plan', 'check', 'done.md']);
  expect([done.exitCode, done.stderr]).toEqual([2, expect.stringMatching(/done.md:4: .*blank line/)]);
});

test('reads a spec folder from the disk', async () => {
  const { stdout } = await new Project({ 'specs/a.spec.md': '# Log in' }).cliHere(['plan', 'check', 'specs/']);
  expect(stdout).toContain('a  Log in');
});

test.each([
  [[], 'No plan found'],
  [['missing.json'], 'missing.json: no such file or folder'],
  [['broken.json'], 'broken.json:2: not valid JSON'],
])('exits 2 for %j', async (args, message) => {
  const { exitCode, stderr } = await new Project({ 'broken.json': '[\n{]' }).cliHere(['plan', 'check', ...args]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});
