import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';

const withIgnoredPlan = (tasks: number) => new Project({ '.gitignore': 'prd.json\n', 'prd.json': planOf(tasks) });

/** T1 has landed, and the run is still open for T2. */
async function afterOneTask() {
  const project = withIgnoredPlan(2);
  await runLoop(project, HONEST, { max_iterations: 1 });
  return project;
}

const carryOn = (project) => runLoop(project, HONEST, { max_iterations: null });
const LEFT_BEHIND = { kind: 'halted', message: expect.stringContaining('a tick for T1, but ralph/sample does not') };

test('after git reset --soft, the run stops until the work is committed', async () => {
  const project = await afterOneTask();
  project.git('reset', '-q', '--soft', 'HEAD~');
  expect((await carryOn(project)).ending).toMatchObject(LEFT_BEHIND);
  project.commit('In my own words');
  expect([(await carryOn(project)).ending.kind, project.calls().length]).toEqual(['complete', 2]);
});

test('after git reset --hard, the run stops until the tick is removed', async () => {
  const project = await afterOneTask();
  project.git('reset', '-q', '--hard', 'HEAD~');
  expect((await carryOn(project)).ending).toMatchObject(LEFT_BEHIND);
  project.write({ 'prd.json': planOf(2) });
  expect([(await carryOn(project)).ending.kind, project.landed()]).toEqual(['complete', ['T1', 'T2']]);
});

test('a task that the user committed ahead of is not taken for done', async () => {
  const project = withIgnoredPlan(1);
  project.write({ 'T1.txt': 'mine' });
  await runLoop(project, HONEST);
  project.commit('Mine');
  expect((await carryOn(project)).ending).toMatchObject(LEFT_BEHIND);
});

test('start does not call a plan done whose last commit was undone', async () => {
  const project = withIgnoredPlan(1);
  await runLoop(project, HONEST);
  project.git('reset', '-q', '--soft', 'HEAD~');
  expect(await project.start(HONEST)).toMatchObject({ exitCode: 2, stderr: LEFT_BEHIND.message });
});
