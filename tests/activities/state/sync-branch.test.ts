// What the user does in their checkout during a run.
import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project, until } from '../../support/project.js';
import { agentThat, pauseAt } from '../../support/scripts.js';

async function meanwhile(project: Project, task: string, act: () => unknown) {
  const running = runLoop(project, agentThat({ [`${task}:1`]: `${pauseAt('work')}; ${HONEST}` }));
  await until(() => project.note('at-work'));
  act();
  project.leaveNote('go');
  return running;
}

test('the branch follows when the user has switched away', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  expect((await meanwhile(project, 'T2', () => project.git('switch', '-q', 'main'))).ending.kind).toBe('complete');
  expect([project.landed('main'), project.landed('ralph/sample')]).toEqual([[], ['T1', 'T2']]);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a half-saved plan is reported and left alone, and the branch catches up once it is whole', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const { ending, said } = await meanwhile(project, 'T1', () => project.write({ 'prd.json': '{"userStories": [' }));
  expect(said).toContain('last good plan');
  expect([ending.kind, project.read('prd.json')]).toEqual(['incomplete', '{"userStories": [']);

  project.git('checkout', 'prd.json');
  await runLoop(project, HONEST);
  expect([project.landed(), project.calls().length]).toEqual([['T1', 'T2'], 2]);
});

test('a task that the user unticks is open again', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  await runLoop(project, HONEST);
  project.write({ 'prd.json': planOf(2, { T2: { passes: true } }) });
  expect((await runLoop(project, 'date > again.txt')).ending.kind).toBe('complete');
  expect(project.landed()).toEqual(['T1', 'T2', 'T1']);
});
