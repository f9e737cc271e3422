import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { StoredRun } from '../../src/run/store.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { pauseAt } from '../support/scripts.js';
import { withTemporal } from '../support/temporal.js';

test('an execution whose worker died as the run halted is closed as halted when the run is resumed', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const killed = project.start(`${pauseAt('work')}; ${HONEST}`);
  await until(() => project.note('at-work'));
  killed.kill('SIGKILL');
  await killed;
  const [{ journal, manifest }] = StoredRun.all(join(project.home, 'runs'));
  journal.append({ type: 'halted', message: 'The disk is full.' });
  const describe = (execution?: string) =>
    withTemporal((client) => client.workflow.getHandle(manifest.workflowId, execution).describe());
  const { runId } = await describe();

  project.leaveNote('go');
  expect((await project.cliHere(['resume'])).exitCode).toBe(0);
  const { status, typedSearchAttributes } = await describe(runId);
  expect([status.name, typedSearchAttributes.get({ name: 'RalphState', type: 'KEYWORD' })]).toEqual([
    'FAILED',
    'halted',
  ]);
  expect(project.calls()).toEqual(['implement T1 1']);
});
