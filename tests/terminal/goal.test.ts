import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project } from '../support/project.js';
import { terminalIn } from './terminal.js';

/** Goes as far as the question, which comes after the plan is shown. */
async function startGoal() {
  const project = new Project({});
  project.leaveNote('plan', JSON.stringify(planOf(1)));
  project.leaveNote('agent', `#!/bin/sh\nif [ "$RALPH_ROLE" = plan ]; then cat "$NOTES/plan"; else ${HONEST}; fi`);
  const terminal = await terminalIn(project);
  await terminal.press('ralph start --goal "Add due dates" --agent-cmd "$NOTES/agent"', 'Enter');
  await terminal.see(/T1 +Task 1[^]*Wrote prd.json. Run it\?/);
  return { project, ...terminal };
}

test('start --goal asks once, and runs the plan after a yes', async () => {
  const { project, press, see } = await startGoal();
  await press('y');
  await see(/\[exit 0\]$/);
  expect(project.landed()).toEqual(['T1']);
});

test('after a no, start --goal keeps the plan and runs nothing', async () => {
  const { project, press, see } = await startGoal();
  await press('n');
  await see(/To run it later: ralph-temporal start prd.json\n\[exit 1\]$/);
  expect([project.git('status', '--porcelain'), project.git('branch')]).toEqual(['?? prd.json', '* main']);
});
