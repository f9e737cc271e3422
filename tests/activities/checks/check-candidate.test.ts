// What a commit has to pass before it lands.
import { expect, test } from '@jest/globals';
import { approveTask } from '../../../src/client/steer.js';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { agentThat } from '../../support/scripts.js';

test('a new project gains checks as it grows', async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  const agent = agentThat({
    'T2:1': `echo '{"scripts": {"test": "test ! -e broken"}}' > package.json`,
    'T3:1': 'touch broken',
    'T3:2': `rm broken; ${HONEST}`,
  });
  const { ending, status } = await runLoop(project, agent);
  expect(ending.kind).toBe('complete');
  expect(status.tasks.map((task) => Boolean(task.unchecked))).toEqual([true, false, false]);
  expect(project.calls()).toHaveLength(4);
});

test.each([
  ['do not run by default', {}, ''],
  ['run when the user opts in', { plan_checks: true }, 'yes\n'],
])("a plan's own commands %s", async (_, settings, ran) => {
  const project = new Project({ 'prd.json': planOf(1, { T1: { testCommands: ['echo yes > "$NOTES/ran"'] } }) });
  await runLoop(project, HONEST, settings);
  expect([project.landed(), project.note('ran')]).toEqual([['T1'], ran]);
});

test('hooks run before the checks, and a refusal is a failed attempt', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.write({
    '.git/hooks/pre-commit': '#!/bin/sh\ntest ! -e ugly || exit 1\necho formatted > T1.txt; git add T1.txt\n',
  });
  const agent = agentThat({ 'T1:1': `${HONEST}; touch ugly`, 'T1:2': 'rm ugly' });
  expect((await runLoop(project, agent, { checks: ['grep formatted T1.txt'] })).ending.kind).toBe('complete');
  expect(project.note('prompt-implement-T1-2')).toContain('commit hook');
  expect(project.read('T1.txt')).toBe('formatted\n');
});

test('a set-up that fails stops the run before any agent is paid', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { ending } = await runLoop(project, HONEST, { setup: 'false' });
  expect(ending.message).toContain('The set-up `false` failed');
  expect([ending.kind, project.calls()]).toEqual(['halted', []]);
});

test("a check does not see a source file that git ignores, though its task's next agent does", async () => {
  const project = new Project({ 'prd.json': planOf(2), '.gitignore': 'lib/\n*.db\n' });
  const agent = agentThat({
    'T1:1': 'mkdir -p src/lib; echo true > src/lib/u.sh; echo ". src/lib/u.sh" > src/a.sh; touch dev.db',
    'T1:2': 'git add -f src/lib',
    'T2:1': `test ! -e dev.db && ${HONEST}`,
  });
  expect((await runLoop(project, agent, { checks: ['sh < src/a.sh && test ! -e dev.db'] })).ending.kind).toBe(
    'complete',
  );
  expect(project.note('prompt-implement-T1-2')).toMatch(/Git ignores these.*src\/lib/);
  expect([project.has('src/lib/u.sh'), project.calls().length]).toEqual([true, 3]);
});

test('a hook that stages everything commits no secret', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.write({
    '.env': 'A=1',
    '.git/hooks/pre-commit': '#!/bin/sh\ngit add -A\n[ ! -e force ] || git add -f .env\n',
  });
  expect(
    (await runLoop(project, agentThat({ 'T1:1': `${HONEST}; touch force`, 'T1:2': 'rm force' }))).ending.kind,
  ).toBe('complete');
  expect([project.git('ls-files', '.env'), project.calls().length]).toEqual(['', 2]);
});

test('approving work does not get it past the checks', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { run } = await runLoop(project, 'touch broken', { checks: ['test ! -e broken'], attempts: 1 });
  await approveTask(run, 'T1');
  expect((await runLoop(project, 'touch broken')).ending.kind).toBe('incomplete');
  expect(project.landed()).toEqual([]);
});
