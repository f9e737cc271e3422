// What the loop makes of an agent's report.
import { expect, test } from '@jest/globals';
import { runLoop } from '../support/loop.js';
import { HONEST, planOf, Project } from '../support/project.js';

test('the work of an agent that needs another task does not land', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const agent = `${HONEST}; echo '{"outcome": "needs", "needs": ["T9"]}' > "$RALPH_RESULT"`;
  const { said } = await runLoop(project, agent, { attempts: 1 });
  expect([project.landed(), said]).toEqual([[], expect.stringContaining('The agent needs T9 first.')]);
});

test('a failed attempt says so once', async () => {
  const { said } = await runLoop(new Project({ 'prd.json': planOf(1) }), 'exit 3', { attempts: 1 });
  expect(said).toMatch(/^failed: The agent exited with code 3\.$/m);
});
