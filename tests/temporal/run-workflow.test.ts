import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { RUN_WORKFLOW } from '../../src/contract.js';
import { continueOrStartWorkflow, replaceOutdatedWorkflow } from '../../src/temporal/run-workflow.js';
import { withTemporal } from '../support/temporal.js';

test.each([
  ['a fleet replaces an execution of the old type', replaceOutdatedWorkflow, 'run', 'TERMINATED'],
  ['a fleet leaves an execution of its own type', replaceOutdatedWorkflow, RUN_WORKFLOW, 'RUNNING'],
  ['a local worker goes on with an execution of its own type', continueOrStartWorkflow, RUN_WORKFLOW, 'RUNNING'],
])('%s', (_, takeOver, type, statusOfFirst) =>
  withTemporal(async (client) => {
    const id = randomUUID();
    const manifest = { id, workflowId: id, taskQueue: id, fleet: true, repositoryName: 'app', branch: 'main' };
    const latest = await client.workflow.start(type, { workflowId: id, taskQueue: id });
    await takeOver(client, manifest);
    expect((await client.workflow.getHandle(id, latest.firstExecutionRunId).describe()).status.name).toBe(
      statusOfFirst,
    );
    expect(await latest.describe()).toMatchObject({ type: RUN_WORKFLOW, status: { name: 'RUNNING' } });
  }),
);
