import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { runLoop } from '../support/loop.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, pauseAt } from '../support/scripts.js';

const pausingAt = (task: string) => agentThat({ [`${task}:1`]: `${pauseAt('work')}; ${HONEST}` });

async function meanwhile(project: Project, task: string, act: () => unknown, ...flags: string[]) {
  const running = project.startHere(pausingAt(task), ...flags);
  await until(() => project.note('at-work'));
  await act();
  project.leaveNote('go');
  return running;
}

test('uncommitted work stops a new run, and with --allow-dirty stays exactly as it is', async () => {
  const project = new Project({ 'staged.txt': 'old', 'edited.txt': 'old' });
  project.write({
    'prd.json': planOf(1),
    'tasks/prd-sample.md': 'The PRD',
    'staged.txt': 'new',
    'edited.txt': 'new',
    'untracked.txt': 'new',
  });
  project.git('add', 'staged.txt');
  expect(await project.startHere(HONEST)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--allow-dirty'),
  });
  expect((await project.startHere(HONEST, '--allow-dirty')).exitCode).toBe(0);
  expect(project.git('status', '--porcelain')).toBe(' M edited.txt\nM  staged.txt\n?? untracked.txt');
  expect(project.git('show', '--format=%s', '--name-only', 'HEAD~')).toBe(
    'chore: add the plan\n\nprd.json\ntasks/prd-sample.md',
  );
});

test("a user's file in the way makes the branch lag, and the same command catches up", async () => {
  const project = new Project({ 'prd.json': planOf(2), '.gitignore': '' });
  const { exitCode, stdout } = await meanwhile(project, 'T1', () => project.write({ 'T1.txt': 'mine' }));
  expect(stdout).toContain('git merge --ff-only refs/ralph/');
  expect([exitCode, project.read('T1.txt'), project.landed()]).toEqual([1, 'mine', []]);
  rmSync(join(project.root, 'T1.txt'));
  expect((await project.startHere(HONEST)).exitCode).toBe(0);
  expect(project.landed()).toEqual(['T1', 'T2']);
  expect(project.calls()).toHaveLength(2);
});

test("others' commits are built on, and tasks that had not reached the branch are checked again on top", async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  project.write({ 'T1.txt': 'in the way' });
  const commitOwn = () => {
    rmSync(join(project.root, 'T1.txt'));
    project.commit('Mine', { 'mine.txt': '' });
  };
  const { exitCode, stdout } = await meanwhile(
    project,
    'T2',
    commitOwn,
    '--allow-dirty',
    '--check',
    'git rev-parse HEAD >> "$NOTES/checked"',
  );
  expect(exitCode).toBe(0);
  expect(stdout).toContain('1 commit by others');
  expect(project.git('log', '--format=%s', 'main..')).toBe(
    'feat: T3 - Task 3\nfeat: T2 - Task 2\nfeat: T1 - Task 1\nMine',
  );
  for (const commit of project.git('rev-list', '-3', 'HEAD').split('\n'))
    expect(project.note('checked')).toContain(commit);
  expect(project.calls()).toHaveLength(3);
});

test('edits to the plan and the progress file are merged, even when saved over the latest tick', async () => {
  const project = new Project({ 'prd.json': planOf(4) });
  const edited = planOf(5, { T3: { passes: true }, T4: { title: 'Reworded' }, T5: { priority: 0 } });
  const edit = () => project.write({ 'prd.json': edited, 'progress.txt': `My note\n${project.read('progress.txt')}` });
  expect((await meanwhile(project, 'T2', edit)).exitCode).toBe(0);
  expect(project.landed()).toEqual(['T1', 'T2', 'T5', 'T4']);
  expect(project.git('log', '-1', '--format=%s')).toBe('feat: T4 - Reworded');
  expect(project.read('progress.txt')).toMatch(/^My note\n[^]*T1 -[^]*T2 -/);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a task that is reworded while its agent works goes back to an agent, and lands once', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const reword = () => project.write({ 'prd.json': planOf(1, { T1: { title: 'Something else' } }) });
  expect((await meanwhile(project, 'T1', reword, '--attempts', '1')).exitCode).toBe(0);
  expect(project.note('prompt-implement-T1-2')).toMatch(/Something else[^]*reworded/);
  expect(project.git('log', '--format=%s', 'main..')).toBe('feat: T1 - Something else\nchore: update the plan');
});

async function withOpenRunOfAnotherPlan(): Promise<Project> {
  const project = new Project({ 'prd.json': planOf(2) });
  await runLoop(project, HONEST, { max_iterations: 1 });
  project.git('switch', '-q', 'main');
  project.commit('Another plan', { 'prd.json': planOf(1, { T1: { title: 'Something new' } }) });
  return project;
}

test('an open run is not finished in place of another plan', async () => {
  const project = await withOpenRunOfAnotherPlan();
  expect(await project.startHere(HONEST)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('another plan'),
  });
});

test('a branch that was pushed and deleted is not done again', async () => {
  const project = await withOpenRunOfAnotherPlan();
  project.git('update-ref', 'refs/remotes/origin/ralph/sample', 'ralph/sample');
  project.git('branch', '-D', 'ralph/sample');
  expect(await project.startHere(HONEST)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('git switch') });
});

test("of a ralph folder, only the plan's own files are committed unasked, and none with a secret", async () => {
  const project = new Project({});
  const key = `ghp_${'a1B2'.repeat(9)}`;
  project.write({ 'ralph/prd.json': planOf(1), 'ralph/ralph.sh': `export TOKEN=${key}`, 'ralph/index.js': 'mine' });
  expect((await project.startHere(HONEST)).stderr).toContain('ralph/index.js');
  expect((await runLoop(project, HONEST, { allow_dirty: true })).ending.kind).toBe('complete');
  expect(project.git('ls-files', 'ralph')).toBe('ralph/prd.json\nralph/progress.txt');
});
