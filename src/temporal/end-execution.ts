// Ends an execution that no worker can replay. Terminating it would leave `RalphState` at running, since only a
// workflow task can set a search attribute. So this takes one such task from the server, and answers it itself.
import { defaultPayloadConverter, type Client, type WorkflowExecutionDescription } from '@temporalio/client';
import { SEARCH_ATTRIBUTES, WAKE_SIGNAL, type RunOutcome } from '../contract.js';
import { ifFound } from './client.js';

/** A workflow task that a dead worker had taken is handed on only after ten seconds. */
const TASK_WAIT_MS = 12_000;

/** Values of Temporal's CommandType. */
const COMMAND_TYPES = { cancelWorkflow: 7, upsertSearchAttributes: 13 };

type FinalState = RunOutcome['kind'] | 'continued';

/** On a task queue that is shared, as a fleet's is, the task may go to any worker. There the state stays as it was. */
export async function endExecution(
  client: Client,
  execution: WorkflowExecutionDescription,
  { state, isOnlyWorker }: { state: FinalState; isOnlyWorker: boolean },
): Promise<void> {
  const hasState = execution.typedSearchAttributes.get({ name: SEARCH_ATTRIBUTES.state, type: 'KEYWORD' });
  if (hasState && isOnlyWorker) {
    const cancel = (): Promise<void> => cancelWithState(client, execution, state);
    await client.withDeadline(Date.now() + TASK_WAIT_MS, cancel).catch(() => undefined);
  }
  // This finds nothing to end if the answer was taken.
  const handle = client.workflow.getHandle(execution.workflowId, execution.runId);
  await ifFound(handle.terminate('This execution cannot go on. The run has all that it needs in its journal.'));
}

async function cancelWithState(
  client: Client,
  { workflowId, runId, taskQueue }: WorkflowExecutionDescription,
  state: FinalState,
): Promise<void> {
  const { workflowService: service, options } = client;
  const { namespace, identity } = options;
  await service.resetStickyTaskQueue({ namespace, execution: { workflowId, runId } });
  await client.workflow.getHandle(workflowId, runId).signal(WAKE_SIGNAL);
  const { taskToken } = await service.pollWorkflowTaskQueue({ namespace, identity, taskQueue: { name: taskQueue } });
  const indexedFields = { [SEARCH_ATTRIBUTES.state]: defaultPayloadConverter.toPayload(state) };
  await service.respondWorkflowTaskCompleted({
    namespace,
    identity,
    taskToken,
    commands: [
      {
        commandType: COMMAND_TYPES.upsertSearchAttributes,
        upsertWorkflowSearchAttributesCommandAttributes: { searchAttributes: { indexedFields } },
      },
      { commandType: COMMAND_TYPES.cancelWorkflow, cancelWorkflowExecutionCommandAttributes: {} },
    ],
  });
}
