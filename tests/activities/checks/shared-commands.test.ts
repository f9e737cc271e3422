import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { planOf, Project } from '../../support/project.js';

test('a check is not credited for files that the check around it had rewritten', async () => {
  const project = new Project({ 'prd.json': planOf(1), code: 'good', fixed: 'good' });
  const checks = ['cp fixed code', 'grep -q good code', 'cp fixed code && grep -q good code && true'];
  await runLoop(project, 'echo bad > code', { checks, attempts: 1 });
  expect([project.landed(), project.calls().length]).toEqual([[], 1]);
});
