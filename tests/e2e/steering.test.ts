import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ScriptedGitHub } from '../support/github/scripted-github.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, pauseAt, say } from '../support/scripts.js';

test('pause lets the attempt finish; steer and skip hold when resume goes on', async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  const running = project.start(agentThat({ 'T1:1': `${pauseAt('work')}; ${HONEST}` }));
  await until(() => project.note('at-work'));
  await project.cli(['pause']);
  project.leaveNote('go');
  await until(() => project.landed().length);
  await project.cli(['steer', 'Use tabs']);
  await project.cli(['steer', 'For another task', '--task', 'T2']);
  await project.cli(['skip', 'T2']);
  expect([(await project.status()).state, project.calls().length]).toEqual(['paused', 1]);

  await project.cli(['resume']);
  expect((await running).exitCode).toBe(1);
  expect(project.landed()).toEqual(['T1', 'T3']);
  expect(project.note('prompt-implement-T3-1')).toContain('Use tabs');
  expect(project.note('prompt-implement-T3-1')).not.toContain('For another task');
});

test('with no worker, steer answers a question and retry revives a task; clean asks before it drops work', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const agent = agentThat({
    'T1:1': say({ outcome: 'question', summary: 'Which one?' }),
    'T2:1': 'touch half; exit 1',
  });
  expect((await project.start(agent, '--keep-going', '--attempts', '1')).exitCode).toBe(1);
  expect((await project.cli(['clean'])).stdout).toContain('never landed');
  expect((await project.cli(['retry', 'T9'])).exitCode).toBe(2);

  await project.cli(['steer', 'The blue one', '--task', 'T1']);
  await project.cli(['retry', 'T2']);
  expect((await project.cli(['resume'])).exitCode).toBe(0);
  expect(project.note('prompt-implement-T1-2')).toMatch(/Which one\?[^]*The blue one/);
  expect(project.has('half')).toBe(true);

  const [run = ''] = readdirSync(join(project.home, 'runs'));
  expect((await project.cli(['clean'])).stdout).toBe(
    `${run}: removed, and its report is kept as ${join(project.home, 'reports', `${run}.html`)}`,
  );
  expect([existsSync(join(project.home, 'runs', run)), project.git('for-each-ref', 'refs/ralph')]).toEqual([false, '']);
});

test('--approve-each holds a checked candidate until approve or retry', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const running = project.start('echo "version $RALPH_ATTEMPT" > file.txt', '--approve-each');
  let output = '';
  running.stdout.on('data', (chunk) => (output += chunk));
  await until(() => output.includes('+version 1'));
  await project.cli(['retry', 'T1']);
  await until(() => output.includes('+version 2'));
  expect(project.landed()).toEqual([]);
  await project.cli(['approve', 'T1']);
  expect((await running).exitCode).toBe(0);
  expect(project.read('file.txt')).toBe('version 2\n');
});

test('a pull request that fails is reported and tried again, and clean keeps work whose branch is gone', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const github = await ScriptedGitHub.serve(project);
  github.isDown = true;
  expect((await project.start(HONEST, '--pr')).stdout).toContain('The pull request failed');
  github.isDown = false;
  await project.start(HONEST, '--pr');
  expect(github.pulls).toMatchObject([{ base: 'main' }]);

  project.git('switch', '-q', 'main');
  project.git('branch', '-D', 'ralph/sample');
  project.git('remote', 'remove', 'origin');
  expect((await project.cli(['clean'])).stdout).toContain('never landed');
});
