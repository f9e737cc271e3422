import { ApplicationFailure, Client, Connection, WorkflowNotFoundError } from '@temporalio/client';
import type { Temporal } from './connect.js';

// Values of Temporal's PendingActivityState and PendingWorkflowTaskState.
const SCHEDULED = 1;

export function connectClient(temporal: Temporal): Client {
  return new Client({ connection: Connection.lazy(temporal.connectionOptions), namespace: temporal.namespace });
}

/**
 * Readies an open workflow for a new worker, which would otherwise wait for the dead one's timeouts.
 * The caller must be the only worker, and not be polling yet: failing by id does not ask whose attempt it is.
 * False means that there is nothing to carry on at once, so the caller starts a new execution from its records.
 */
export async function reattachWorkflow(client: Client, workflowId: string): Promise<boolean> {
  const description = await ifFound(client.workflow.getHandle(workflowId).describe());
  if (description?.status.name !== 'RUNNING') return false;
  const { pendingWorkflowTask, pendingActivities } = description.raw;
  // A workflow task that the dead worker took cannot be handed back.
  if (pendingWorkflowTask) return false;

  const { runId } = description;
  await client.workflowService.resetStickyTaskQueue({
    namespace: client.options.namespace,
    execution: { workflowId, runId },
  });
  const died = ApplicationFailure.create({ message: 'The worker died.', nextRetryDelay: '1ms' });
  const taken = (pendingActivities ?? []).filter(({ state }) => state !== SCHEDULED);
  const failed = await Promise.allSettled(
    taken.map(({ activityId }) => client.activity.fail({ workflowId, runId, activityId: activityId ?? '' }, died)),
  );
  return failed.every(({ status }) => status === 'fulfilled');
}

export async function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
