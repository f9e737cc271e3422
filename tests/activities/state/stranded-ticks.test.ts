import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';

/** T1 has landed, and the run is still open for T2. */
async function afterOneTask() {
  const project = new Project({ 'prd.json': planOf(2) });
  await runLoop(project, HONEST, { max_iterations: 1 });
  return project;
}

const carryOn = (project) => runLoop(project, HONEST, { max_iterations: null });
const ticksOnBranch = (project) =>
  JSON.parse(project.git('show', 'HEAD:prd.json')).userStories.map(({ passes }) => passes);
const STRANDED = { kind: 'halted', message: expect.stringContaining('both the tick and the work of T1') };

test.each(['--soft', '--mixed'])('after git reset %s, the tick is not committed without its work', async (mode) => {
  const project = await afterOneTask();
  project.git('reset', '-q', mode, 'HEAD~');
  expect((await carryOn(project)).ending).toMatchObject(STRANDED);
  expect([ticksOnBranch(project), project.calls().length]).toEqual([[false, false], 1]);

  project.commit('In my own words');
  expect((await carryOn(project)).ending.kind).toBe('complete');
  expect([ticksOnBranch(project), project.calls().length]).toEqual([[true, true], 2]);
});

test('a checkout that has lost both the tick and the work does not untick the task', async () => {
  const project = await afterOneTask();
  project.git('restore', '--source=HEAD~', '--staged', '--worktree', '.');
  expect((await carryOn(project)).ending).toMatchObject(STRANDED);
  expect(ticksOnBranch(project)).toEqual([true, false]);
});

test("the user's own tick counts, also for a task whose commit they threw away", async () => {
  const project = await afterOneTask();
  project.git('reset', '-q', '--hard', 'HEAD~');
  project.write({ 'prd.json': planOf(2, { T1: { passes: true } }), 'mine.txt': '' });
  expect((await carryOn(project)).ending.kind).toBe('complete');
  expect(project.landed()).toEqual(['T2']);
});

test('start does not call a plan done whose last commit was undone', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  await runLoop(project, HONEST);
  project.git('reset', '-q', '--soft', 'HEAD~');
  expect(await project.startHere(HONEST)).toMatchObject({ exitCode: 2, stderr: STRANDED.message });
});
