import {
  ApplicationFailure,
  Client,
  Connection,
  WorkflowNotFoundError,
  type WorkflowExecutionDescription,
} from '@temporalio/client';
import type { Temporal } from './connect.js';

/** A value of Temporal's PendingActivityState. */
const SCHEDULED = 1;

export function connectClient(temporal: Temporal): Client {
  return new Client({ connection: Connection.lazy(temporal.connectionOptions), namespace: temporal.namespace });
}

/** False means that there is nothing to carry on at once, so the caller starts a new execution from its records. */
export async function reattachWorkflow(client: Client, workflowId: string): Promise<boolean> {
  const execution = await ifFound(client.workflow.getHandle(workflowId).describe());
  // A workflow task that the dead worker took cannot be handed back.
  if (execution?.status.name !== 'RUNNING' || execution.raw.pendingWorkflowTask) return false;
  return releaseDeadWorker(client, execution);
}

/**
 * Readies an open workflow for a new worker, which would otherwise wait for the dead one's timeouts. Gives whether
 * every activity was released. The caller must be the only worker, and not be polling yet: failing an activity by
 * its id does not ask whose attempt it is.
 */
export async function releaseDeadWorker(client: Client, execution: WorkflowExecutionDescription): Promise<boolean> {
  const { workflowId, runId } = execution;
  await client.workflowService.resetStickyTaskQueue({
    namespace: client.options.namespace,
    execution: { workflowId, runId },
  });
  const died = ApplicationFailure.create({ message: 'The worker died.', nextRetryDelay: '1ms' });
  died.stack = '';
  const failed = await Promise.allSettled(
    listTakenActivities(execution).map((activityId) => client.activity.fail({ workflowId, runId, activityId }, died)),
  );
  return failed.every(({ status }) => status === 'fulfilled');
}

/** The ids of the activities that a worker has begun. */
export const listTakenActivities = ({ raw }: WorkflowExecutionDescription): string[] =>
  (raw.pendingActivities ?? []).filter(({ state }) => state !== SCHEDULED).map(({ activityId }) => activityId ?? '');

export async function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
