import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { RUN_WORKFLOW } from '../../src/contract.js';
import { ensureSearchAttributes } from '../../src/temporal/connect.js';
import { continueOrStartWorkflow, reportEnding, startWorkflow } from '../../src/temporal/run-workflow.js';
import { withTemporal } from '../support/temporal.js';

const STATE = { name: 'RalphState', type: 'KEYWORD' } as const;
const STOPPED = { kind: 'stopped', done: 0, total: 1, message: 'Stopped.', tasks: [] };

test.each([
  ['of an earlier version that a worker replaces', 'run', continueOrStartWorkflow, 'continued'],
  ['of an earlier version whose run is stopped', 'run', (...args) => reportEnding(...args, STOPPED), 'stopped'],
  ['that must not go on', RUN_WORKFLOW, (...args) => startWorkflow(...args, 'TERMINATE_EXISTING'), 'continued'],
])('an execution %s does not stay at running', (_, type, end, state) =>
  withTemporal(async (client) => {
    const id = randomUUID();
    await ensureSearchAttributes(client.connection, client.options.namespace);
    const { firstExecutionRunId } = await client.workflow.start(type, {
      workflowId: id,
      taskQueue: id,
      typedSearchAttributes: [{ key: STATE, value: 'running' }],
    });
    await end(client, { id, workflowId: id, taskQueue: id, fleet: false, repositoryName: 'app', branch: 'main' });
    const { status, typedSearchAttributes } = await client.workflow.getHandle(id, firstExecutionRunId).describe();
    expect([status.name, typedSearchAttributes.get(STATE)]).toEqual(['CANCELLED', state]);
  }),
);
