import { skipTask } from '../../../src/client/steer.js';
import { resumeLoop, runLoop, withEnvironment } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { ask, commitOnMain, filesOn, finishRun, mergeWhileMainIsBusy, parentsOf, PLAN } from './support.js';

test('sync makes a real merge commit, with no agent and no doubt about what the base did to its own tests', async () => {
  const [project, run] = await finishRun();
  const [tip, main] = [project.git('rev-parse', 'HEAD'), commitOnMain(project, { other: 'x' })];
  const { status } = await ask(project, run, 'sync');
  expect(status).toMatchObject({ state: 'complete', tasks: [{ id: 'T1' }, { id: 'sync', unchecked: false }] });
  expect(parentsOf(project, 'HEAD')).toEqual([tip, main]);
  expect([project.git('rev-parse', 'main'), project.read('other'), project.calls().length]).toEqual([main, 'x', 1]);

  const synced = project.git('rev-parse', 'HEAD');
  expect((await ask(project, run, 'sync')).ending.kind).toBe('complete');
  expect(project.git('rev-parse', 'HEAD')).toBe(synced);
});

test('merge has an agent resolve a text conflict, archives the plan, and leaves room for the next', async () => {
  const [project, run] = await finishRun('grep -q "^<<<<<<<" shared && echo both > shared');
  const [tip, main] = [project.git('rev-parse', 'HEAD'), commitOnMain(project, { shared: 'main\n' })];
  const { status } = await ask(project, run, 'merge');
  expect(status.state).toBe('complete');
  expect(project.calls()).toEqual(['implement T1 1', 'implement merge 1']);
  expect(project.note('prompt')).toContain('keeping what both sides need: shared');
  expect(project.git('rev-parse', 'main')).toBe(status.tasks[1]?.commit);
  expect(parentsOf(project, 'main')).toEqual([tip, main]);
  const archive = ['archive/DATE-sample/prd.json', 'archive/DATE-sample/progress.txt'];
  expect(filesOn(project, 'main')).toEqual([...archive, 'names', 'shared', 'task.use']);
  expect([project.git('status', '-sb'), project.read('shared')]).toEqual(['## main', 'both\n']);

  project.write({ 'prd.json': JSON.stringify({ ...planOf(1), branchName: 'ralph/next' }) });
  const next = await runLoop(project, HONEST);
  expect([next.ending.kind, next.run.manifest.forkedFrom]).toEqual(['complete', 'main']);
  expect(filesOn(project, 'HEAD').filter((path) => path.startsWith('archive'))).toEqual(archive);
});

test('merge has an agent mend a break that git does not see', async () => {
  const [project, run] = await finishRun('echo new > task.use');
  commitOnMain(project, { names: 'new\n' });
  expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  expect(project.git('show', 'main:task.use', 'main:names')).toBe('new\nnew');
  expect(parentsOf(project, 'main')).toHaveLength(2);
});

test('a merge that does not pass moves neither branch, and can be given up', async () => {
  const [project, run] = await finishRun('touch useless');
  const [tip, main] = [project.git('rev-parse', 'HEAD'), commitOnMain(project, { names: 'new\n' })];
  const { status } = await ask(project, run, 'merge');
  expect(status).toMatchObject({ state: 'incomplete', needsPerson: [{ kind: 'failed', task: { id: 'merge' } }] });

  await withEnvironment(project, () => skipTask(run, 'merge'));
  expect((await resumeLoop(project, run)).status).toMatchObject({ state: 'complete', total: 1 });
  expect(project.git('rev-parse', 'ralph/sample', 'main')).toBe(`${tip}\n${main}`);
});

test('a conflict in a protected file waits for a person, whose own merge settles it', async () => {
  const [project, run] = await finishRun('exit 1', { protect: ['names'] });
  project.commit('Mine', { names: 'old\nmine\n' });
  commitOnMain(project, { names: 'old\ntheirs\n' });
  expect((await ask(project, run, 'merge')).status.needsPerson).toMatchObject([{ kind: 'person' }]);

  project.git('merge', '-q', '-Xours', '--no-edit', 'main');
  expect((await resumeLoop(project, run)).ending.message).toBe('Every task is done.');
  expect(project.git('rev-parse', 'main')).toBe(project.git('rev-parse', 'ralph/sample'));
  expect(project.calls()).toHaveLength(1);
});

test('uncommitted work on the base is never overwritten, and the merge ends once it is cleared', async () => {
  const [project, run] = await finishRun();
  project.git('switch', '-q', 'main');
  project.write({ shared: 'unsaved\n' });
  const main = project.git('rev-parse', 'main');
  expect((await ask(project, run, 'merge')).ending.message).toContain('git cannot move main');
  expect([project.git('rev-parse', 'main'), project.read('shared')]).toEqual([main, 'unsaved\n']);

  project.git('restore', 'shared');
  project.commit('Later', { later: 'x' });
  expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  expect([project.read('shared'), project.has('later'), project.has('prd.json')]).toEqual(['run\n', true, false]);
});

test('a merge goes through the commit hooks and keeps both parents', async () => {
  const [project, run] = await finishRun();
  const main = commitOnMain(project, { other: 'x' });
  project.write({ '.git/hooks/commit-msg': '#!/bin/sh\nhead -1 "$1" | grep -qE "^(feat|chore)"\n' });
  expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  expect(project.git('log', '-1', '--format=%s')).toBe('chore: merge main and archive the plan');
  expect(parentsOf(project, 'main')[1]).toBe(main);
});

test('merge refuses a run with open tasks', async () => {
  const project = new Project({ 'prd.json': JSON.stringify(planOf(1, { T1: { manual: true } })) });
  const { run } = await runLoop(project, HONEST);
  await expect(ask(project, run, 'merge')).rejects.toThrow('main was not moved, since these tasks are not done: T1.');
});

test.each([
  ['at once', 'git merge -q --no-edit side'],
  ['over two attempts', 'test $RALPH_ATTEMPT = 2 || git merge -q --no-ff --no-commit side'],
])('a task whose agent merges a branch %s keeps both parents', async (_, agent) => {
  const project = new Project({ 'prd.json': PLAN });
  project.git('switch', '-qc', 'side');
  project.commit('Side', { side: 'x' });
  project.git('switch', '-q', 'main');
  expect((await runLoop(project, agent)).ending.kind).toBe('complete');
  expect(parentsOf(project, 'HEAD')).toEqual(project.git('rev-parse', 'main', 'side').split('\n'));
  expect(project.read('side')).toBe('x');
});

test('main does not move to a branch that was reset to before its tasks', async () => {
  const [project, run] = await finishRun();
  await mergeWhileMainIsBusy(project, run);
  const main = project.git('rev-parse', 'main');
  project.git('reset', '-q', '--hard', main);
  project.commit('Something else', { other: 'x' });
  const { ending } = await ask(project, run, 'merge');
  expect([ending.kind, project.git('rev-parse', 'main')]).toEqual(['incomplete', main]);
});

test('a plan that stays in its place is merged without conflict markers, also the second time', async () => {
  const path = '.taskmaster/tasks/tasks.json';
  const planWith = (status: string) => ({ master: { tasks: [{ id: 1, title: 'A', status }] } });
  const project = new Project({ [path]: planWith('pending') });
  const { run } = await runLoop(project, HONEST, { checks: ['true'] }, `${project.root}/${path}`);
  await mergeWhileMainIsBusy(project, run);
  commitOnMain(project, { [path]: planWith('in-progress') });
  expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  expect(JSON.parse(project.git('show', `main:${path}`))).toEqual(planWith('done'));
});
