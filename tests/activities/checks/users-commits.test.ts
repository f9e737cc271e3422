// The run rehearses again after the user's own commit. That must not lower what a check has reached.
import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST } from '../../support/project.js';
import { agentThat } from '../../support/scripts.js';
import { projectWithLint, projectWithTests } from './support.js';

const GREEN = { a: 'ok', b: 'ok', c: 'ok' };
const carryOn = (project, agent = HONEST, settings = {}) =>
  runLoop(project, agent, { max_iterations: null, ...settings });

test.each([
  ['a green check', GREEN, {}],
  ['a check with an old failure', { ...GREEN, old: 'red' }, {}],
  ['a named check', GREEN, { checks: ['make test'] }],
])('a commit that breaks %s stops the run until it is mended', async (_, cases, settings) => {
  const project = projectWithTests(cases, 2);
  await runLoop(project, HONEST, { max_iterations: 1, ...settings });
  project.commit('Break', { 'cases/a': 'red' });
  const { ending } = await carryOn(project);
  expect(ending).toMatchObject({ kind: 'halted', message: expect.stringMatching(/has broken a check.*ailing: .*a\./) });
  expect(project.landed()).toEqual(['T1']);

  project.commit('Mend', { 'cases/a': 'ok' });
  await carryOn(project);
  expect([project.landed(), project.calls().length]).toEqual([['T1', 'T2'], 2]);
});

test('with allow_red, what a commit broke is not excused, and the next task has to mend it', async () => {
  const project = projectWithLint('test ! -e broken', 2);
  await runLoop(project, HONEST, { max_iterations: 1, allow_red: true });
  project.commit('Break', { broken: '' });
  const { ending, said } = await carryOn(project, agentThat({ 'T2:2': 'rm broken' }));
  expect(said).toContain('No task lands until that is mended');
  expect([ending.kind, project.has('broken')]).toEqual(['complete', false]);
});

test('an amended commit may not bring back the old failure that its task mended', async () => {
  const project = projectWithTests({ ...GREEN, old: 'red' }, 2);
  await runLoop(project, 'echo ok > cases/old', { max_iterations: 1 });
  project.write({ 'cases/old': 'red' });
  project.git('commit', '-qa', '--amend', '--no-edit');
  expect((await carryOn(project)).ending.message).toContain('has broken a check');
});

test('an old failure is old again once the task that mended it is taken off the branch', async () => {
  const project = projectWithTests({ ...GREEN, old: 'red' }, 2);
  await runLoop(project, 'echo ok > cases/old', { max_iterations: 1 });
  project.git('reset', '-q', '--hard', 'HEAD~');
  await carryOn(project);
  expect(project.landed()).toEqual(['T1', 'T2']);
});
