import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { ScriptedGitHub } from '../support/github/scripted-github.js';
import { resumeLoop, runLoop } from '../support/loop.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, pauseAt, say } from '../support/scripts.js';

/** A run that was paused during its first task, which has landed since. */
async function pausedRun(tasks: number) {
  const project = new Project({ 'prd.json': planOf(tasks) });
  const running = project.startHere(agentThat({ 'T1:1': `${pauseAt('work')}; ${HONEST}` }));
  await until(() => project.note('at-work'));
  await project.cliHere(['pause']);
  project.leaveNote('go');
  await until(() => project.landed().length);
  return { project, resume: () => project.cliHere(['resume']).then(() => running) };
}

test('pause lets the attempt finish and starts no other, until resume', async () => {
  const { project, resume } = await pausedRun(2);
  // Time for an attempt to begin, if the pause did not hold.
  await sleep(1000);
  expect([(await project.status()).state, project.calls().length]).toEqual(['paused', 1]);
  expect([(await resume()).exitCode, project.landed()]).toEqual([0, ['T1', 'T2']]);
});

test('steer reaches later attempts, and with --task those of no other task', async () => {
  const { project, resume } = await pausedRun(3);
  await project.cliHere(['steer', 'Use tabs']);
  await project.cliHere(['steer', 'For another task', '--task', 'T2']);
  await resume();
  expect(project.note('prompt-implement-T3-1')).toContain('Use tabs');
  expect(project.note('prompt-implement-T3-1')).not.toContain('For another task');
});

test('skip leaves a task out, and the run ends with work remaining', async () => {
  const { project, resume } = await pausedRun(3);
  await project.cliHere(['skip', 'T2']);
  expect([(await resume()).exitCode, project.landed()]).toEqual([1, ['T1', 'T3']]);
});

test('with no worker, steer answers a question', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const agent = agentThat({ 'T1:1': say({ outcome: 'question', summary: 'Which one?' }) });
  expect((await project.startHere(agent)).exitCode).toBe(1);
  await project.cliHere(['steer', 'The blue one', '--task', 'T1']);
  expect((await project.cliHere(['resume'])).exitCode).toBe(0);
  expect(project.note('prompt-implement-T1-2')).toMatch(/Which one\?[^]*The blue one/);
});

async function withFailedTask() {
  const project = new Project({ 'prd.json': planOf(1) });
  const { run } = await runLoop(project, agentThat({ 'T1:1': 'touch half; exit 1' }), { attempts: 1 });
  return { project, run };
}

test('with no worker, retry revives a task, which goes on from its files', async () => {
  const { project, run } = await withFailedTask();
  await project.cliHere(['retry', 'T1']);
  expect((await resumeLoop(project, run)).ending.kind).toBe('complete');
  expect(project.has('half')).toBe(true);
});

test('retry refuses a task that the plan lacks', async () => {
  const { project } = await withFailedTask();
  expect((await project.cliHere(['retry', 'T9'])).exitCode).toBe(2);
});

test('clean keeps a run whose work never landed', async () => {
  const { project, run } = await withFailedTask();
  expect((await project.cliHere(['clean'])).stdout).toContain('never landed');
  expect(existsSync(run.path())).toBe(true);
});

test('clean removes a complete run with the refs of its failed attempts, and keeps its report', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { run } = await runLoop(project, agentThat({ 'T1:1': 'touch half; exit 1' }));
  expect((await project.cliHere(['clean'])).stdout).toBe(
    `${run.id}: removed, and its report is kept as ${join(project.home, 'reports', `${run.id}.html`)}`,
  );
  expect([existsSync(run.path()), project.git('for-each-ref', 'refs/ralph')]).toEqual([false, '']);
});

test('--approve-each holds a checked candidate until approve or retry', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const running = project.startHere('echo "version $RALPH_ATTEMPT" > file.txt', '--approve-each');
  await until(() => running.output.stdout.includes('+version 1'));
  await project.cliHere(['retry', 'T1']);
  await until(() => running.output.stdout.includes('+version 2'));
  expect(project.landed()).toEqual([]);
  await project.cliHere(['approve', 'T1']);
  expect((await running).exitCode).toBe(0);
  expect(project.read('file.txt')).toBe('version 2\n');
});

test('a pull request that fails is reported and tried again', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const github = await ScriptedGitHub.serve(project);
  github.isDown = true;
  expect((await project.startHere(HONEST, '--pr')).stdout).toContain('The pull request failed');
  github.isDown = false;
  await project.startHere(HONEST, '--pr');
  expect(github.pulls).toMatchObject([{ base: 'main' }]);
});

test('clean keeps work whose branch is gone', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  await runLoop(project, HONEST);
  project.git('switch', '-q', 'main');
  project.git('branch', '-D', 'ralph/sample');
  expect((await project.cliHere(['clean'])).stdout).toContain('never landed');
});
