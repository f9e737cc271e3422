import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project } from '../support/project.js';

test('--goal writes a plan and runs it, and the same command pays for no second plan', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.leaveNote('plan', JSON.stringify(planOf(2, { T2: { closes: ['#12'] } })));
  const agent = `if [ "$RALPH_ROLE" = plan ]; then cat "$NOTES/plan"; else ${HONEST}; fi`;
  const { stderr } = await project.startHere(agent, '--goal', 'Add "tags"', '--max-iterations', '1');
  expect(stderr).toMatch(/T2 {2}Task 2[^]*Wrote prd-2.json/);
  expect((await project.startHere(agent, '--goal', 'Add "tags"', '--max-iterations', '9')).exitCode).toBe(0);
  expect(project.calls().map((call) => call.split(' ')[0])).toEqual(['plan', 'implement', 'implement']);
  expect(project.git('log', '-1', '--format=%(trailers:key=Closes)').trim()).toBe('Closes: #12');
});
