import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';

test('each task lands as one commit, with its tick', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const { ending } = await runLoop(project, HONEST, { checks: ['true'] });
  expect([ending.kind, project.landed()]).toEqual(['complete', ['T1', 'T2']]);
  expect(project.git('show', '--format=', '--name-only')).toBe('T2.txt\nprd.json\nprogress.txt');
});

test('a candidate survives `git gc --prune=now` during its checks', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  await runLoop(project, HONEST, { checks: ['true'], approve_each: true });
  const [candidate] = project.git('for-each-ref', '--format=%(objectname)', 'refs/ralph/*/candidates/*').split('\n');
  project.git('gc', '-q', '--prune=now');
  expect(project.git('show', `${candidate}:T1.txt`)).toBe('T1');
});
