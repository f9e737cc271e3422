import { expect, test } from '@jest/globals';
import { approveTask } from '../../../src/client.js';
import { runLoop } from '../../support/loop.js';
import { planOf, Project } from '../../support/project.js';

test('an approval does not land old work under a new wording', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const agent = 'echo "$RALPH_TASK_TITLE" > note.txt; [ -e "$NOTES/mended" ]';
  await approveTask((await runLoop(project, agent, { attempts: 1 })).run, 'T1');
  project.leaveNote('mended');
  project.write({ 'prd.json': planOf(1, { T1: { title: 'Something else' } }) });
  expect((await runLoop(project, agent)).ending.kind).toBe('complete');
  expect(project.git('show', 'HEAD:note.txt')).toBe('Something else');
});
