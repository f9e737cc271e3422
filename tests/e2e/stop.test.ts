import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { isAlive, pauseAt } from '../support/scripts.js';
import { hangingProgram } from '../workspace/git/support.js';

test("stop ends a git filter that hangs in the user's checkout, and the landed task is not lost", async () => {
  const project = new Project({ 'prd.json': planOf(2), '.gitattributes': '*.bin filter=slow' });
  const filter = hangingProgram();
  project.git('config', 'filter.slow.smudge', `if [ "$PWD" = "${project.root}" ]; then ${filter.path}; else cat; fi`);
  const running = project.startHere(`${HONEST}; echo x >data.bin`);
  await filter.started();

  expect((await project.cliHere(['stop'])).exitCode).toBe(0);
  expect(filter.pids().map(isAlive)).toEqual([false]);
  expect((await running).exitCode).toBe(130);
  expect(project.git('status', '--porcelain')).toBe('');

  project.git('config', '--unset', 'filter.slow.smudge');
  expect((await project.cliHere(['resume'])).exitCode).toBe(0);
  expect(project.landed()).toEqual(['T1', 'T2']);
});

test('stop ends the agent of a suspended worker, and does not claim that the run has ended', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const running = project.start(pauseAt('work'));
  const agent = await until(() => project.note('at-work'));
  running.kill('SIGSTOP');
  const stopped = await project.cliHere(['stop']);
  running.kill('SIGCONT');

  expect(stopped).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('does not answer') });
  expect(isAlive(agent)).toBe(false);
  expect((await running).exitCode).toBe(130);
});
