// A worker that cannot open a run cannot write to its journal either. So it leaves the cause with the run's workflow,
// and the next command that looks at the run records it.
import { TerminatedFailure, WorkflowFailedError, type Client } from '@temporalio/client';
import { oneLine } from '../lib/text.js';
import { ifFound } from './client.js';

const PREFIX = 'No worker can open the run. ';
const TIMEOUT_MS = 10_000;

export interface Execution {
  workflowId: string;
  runId: string;
}

export async function endUnopenedRun(client: Client, { workflowId, runId }: Execution, cause: string): Promise<void> {
  await ifFound(client.workflow.getHandle(workflowId, runId).terminate(`${PREFIX}${cause}`));
}

/** Undefined unless the latest execution was ended that way. Anyone who reaches Temporal may have written the message. */
export function findUnopenedRun(
  client: Client,
  workflowId: string,
): Promise<{ runId: string; message: string } | undefined> {
  return client.withDeadline(Date.now() + TIMEOUT_MS, async () => {
    const latest = await ifFound(client.workflow.getHandle(workflowId).describe());
    if (latest?.status.name !== 'TERMINATED') return undefined;
    const { runId } = latest;
    const failure: unknown = await client.workflow.result(workflowId, runId).catch((error: unknown) => error);
    const cause = failure instanceof WorkflowFailedError ? failure.cause : undefined;
    const isOurs = cause instanceof TerminatedFailure && cause.message.startsWith(PREFIX);
    return isOurs ? { runId, message: oneLine(cause.message, 600) } : undefined;
  });
}
