import { setTimeout as sleep } from 'node:timers/promises';
import {
  WorkflowFailedError,
  WorkflowNotFoundError,
  type Client,
  type Connection,
  type WorkflowExecutionDescription,
} from '@temporalio/client';
import {
  ENDED_SIGNAL,
  RUN_WORKFLOW,
  SEARCH_ATTRIBUTES,
  WAKE_SIGNAL,
  type RunInput,
  type RunSummary,
} from '../contract.js';
import { asMarkdown, oneLine } from '../lib/text.js';
import type { Manifest } from '../run/manifest.js';
import { ifFound, listTakenActivities, releaseDeadWorker } from './client.js';
import { ensureSearchAttributes } from './connect.js';
import { endExecution } from './end-execution.js';

const RETRY_MS = 200;

const describeLatest = (client: Client, { workflowId }: Manifest): Promise<WorkflowExecutionDescription | undefined> =>
  ifFound(client.workflow.getHandle(workflowId).describe());

const isOpen = (execution?: WorkflowExecutionDescription): execution is WorkflowExecutionDescription =>
  execution?.status.name === 'RUNNING';

/** An execution holds nothing that the journal lacks, so one that another version began is ended and not replayed. */
const isOutdated = ({ type }: WorkflowExecutionDescription): boolean => type !== RUN_WORKFLOW;

export async function startWorkflow(
  client: Client,
  manifest: Manifest,
  ifOpen: 'TERMINATE_EXISTING' | 'USE_EXISTING',
): Promise<void> {
  const { id, workflowId, taskQueue, fleet, repositoryName, branch } = manifest;
  const { namespace } = client.options;
  const [searchable, previous] = await Promise.all([
    ensureSearchAttributes(client.connection as Connection, namespace),
    describeLatest(client, manifest),
  ]);
  if (isOpen(previous) && (isOutdated(previous) || ifOpen === 'TERMINATE_EXISTING'))
    await endExecution(client, previous, { state: 'continued', isOnlyWorker: !fleet });
  const attributes = { [SEARCH_ATTRIBUTES.repository]: repositoryName, [SEARCH_ATTRIBUTES.branch]: branch };
  const input: RunInput = { run: id, fleet, searchable };
  await client.workflow.start(RUN_WORKFLOW, {
    workflowId,
    taskQueue,
    args: [input],
    workflowIdConflictPolicy: ifOpen,
    staticSummary: asMarkdown(oneLine(`${repositoryName}: ${branch}`, 60)),
    staticDetails: describeExecution(namespace, manifest, previous?.runId),
    typedSearchAttributes: searchable
      ? Object.entries(attributes).map(([name, value]) => ({ key: { name, type: 'KEYWORD' as const }, value }))
      : [],
  });
}

/** Temporal links an execution to the one that it continues as, but not to the one that `resume` starts. */
function describeExecution(namespace: string, { id, workflowId }: Manifest, previous?: string): string {
  const list = `/namespaces/${encodeURIComponent(namespace)}/workflows`;
  const all = `[All its executions](${list}?query=${encodeURIComponent(`WorkflowId="${workflowId}"`)})`;
  const before = previous
    ? `, and [the one before this](${list}/${encodeURIComponent(workflowId)}/${previous}/timeline)`
    : '';
  return `Ralph run \`${id}\`. ${all}${before}. With no worker, \`ralph-temporal status ${id}\` shows its tasks.`;
}

/** For a run's only worker, before it polls. The open execution goes on if it can, and a new one starts otherwise. */
export async function continueOrStartWorkflow(client: Client, manifest: Manifest): Promise<void> {
  const open = await describeLatest(client, manifest);
  const canGoOn =
    isOpen(open) &&
    !isOutdated(open) &&
    !open.raw.workflowExtendedInfo?.cancelRequested &&
    // A workflow task that has failed before may fail for ever.
    (open.raw.pendingWorkflowTask?.attempt ?? 1) === 1;
  if (!canGoOn) return startWorkflow(client, manifest, 'TERMINATE_EXISTING');
  await releaseDeadWorker(client, open);
  await wakeWorkflow(client, manifest);
}

/** For a fleet's workers. They wait until no machine is at work for the outdated execution, so no agent is cut short. */
export async function replaceOutdatedWorkflow(client: Client, manifest: Manifest): Promise<void> {
  const open = await describeLatest(client, manifest);
  if (isOpen(open) && isOutdated(open) && !listTakenActivities(open).length)
    await startWorkflow(client, manifest, 'USE_EXISTING');
}

/** Waits through restarts of the server. If its database is gone, a new execution takes over from the journal. */
export async function waitForWorkflow(client: Client, manifest: Manifest, stopping: AbortSignal): Promise<void> {
  do {
    try {
      await client.workflow.getHandle(manifest.workflowId).result();
      return;
    } catch (error) {
      if (error instanceof WorkflowFailedError) return;
      if (error instanceof WorkflowNotFoundError && !stopping.aborted)
        await startWorkflow(client, manifest, 'USE_EXISTING').catch(() => undefined);
      await sleep(RETRY_MS);
    }
  } while (!stopping.aborted);
}

export async function wakeWorkflow(client: Client, { workflowId }: Manifest): Promise<void> {
  await ifFound(client.workflow.getHandle(workflowId).signal(WAKE_SIGNAL));
}

/** For a run whose ending is on record already. Gives whether an execution is open, and needs a worker to close. */
export async function reportEnding(client: Client, manifest: Manifest, summary: RunSummary): Promise<boolean> {
  const open = await describeLatest(client, manifest);
  if (!isOpen(open)) return false;
  if (isOutdated(open)) {
    await endExecution(client, open, { state: summary.kind, isOnlyWorker: !manifest.fleet });
    return false;
  }
  const handle = client.workflow.getHandle(manifest.workflowId);
  if (summary.kind === 'stopped') await ifFound(handle.cancel());
  await ifFound(handle.signal(ENDED_SIGNAL, summary));
  return true;
}
