import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { agentThat } from '../../support/scripts.js';
import { projectWithTests } from './support.js';

test("a task's own command that a later task broke keeps the run from being complete", async () => {
  const project = new Project({ 'prd.json': planOf(2, { T1: { testCommand: 'test -e T1.txt' } }) });
  const { ending } = await runLoop(project, agentThat({ 'T2:*': 'rm T1.txt' }), { plan_checks: true });
  expect(ending).toMatchObject({ kind: 'incomplete', message: expect.stringContaining('`test -e T1.txt` failed') });
});

test('the commands of a task that was done before the run are left out', async () => {
  const project = new Project({ 'prd.json': planOf(2, { T1: { passes: true, testCommand: 'false' } }) });
  expect((await runLoop(project, HONEST, { plan_checks: true })).ending.kind).toBe('complete');
});

test('old failing tests are named at the end, and allow_red accepts them', async () => {
  const project = projectWithTests({ adds: 'ok', sums: 'ok', browser: 'red' });
  const { ending } = await runLoop(project, HONEST);
  expect(ending).toMatchObject({ kind: 'incomplete', message: expect.stringMatching(/browser\).*resume --allow-red/) });
  expect((await runLoop(project, HONEST, { allow_red: true })).ending.kind).toBe('complete');
});

test('allow_red does not accept a branch on which most tests still fail', async () => {
  const { ending } = await runLoop(projectWithTests({ a: 'red', b: 'red', c: 'ok' }), HONEST, { allow_red: true });
  expect(ending).toMatchObject({ kind: 'incomplete', message: expect.not.stringContaining('--allow-red') });
});
