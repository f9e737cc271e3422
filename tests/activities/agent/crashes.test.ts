import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { planOf, Project } from '../../support/project.js';

test('crashes count as iterations and not as attempts, and the second is waited out', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { ending, said } = await runLoop(project, 'kill -9 $$', { max_iterations: 2, attempts: 1 });
  expect(project.calls()).toEqual(['implement T1 1', 'implement T1 1']);
  expect(ending).toMatchObject({ kind: 'halted', message: expect.stringContaining('limit of 2 iterations') });
  expect(said.match(/^Waiting for .*/gm)).toEqual([expect.stringContaining('killed 2 times in a row')]);
});
