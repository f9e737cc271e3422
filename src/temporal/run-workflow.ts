import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowFailedError, WorkflowNotFoundError, type Client, type Connection } from '@temporalio/client';
import { RUN_WORKFLOW, SEARCH_ATTRIBUTES, WAKE_SIGNAL, type RunInput } from '../contract.js';
import { asMarkdown, oneLine } from '../lib/text.js';
import type { Manifest } from '../run/manifest.js';
import { ifFound } from './client.js';
import { ensureSearchAttributes } from './connect.js';

const RETRY_MS = 200;

export async function startWorkflow(
  client: Client,
  manifest: Manifest,
  ifOpen: 'TERMINATE_EXISTING' | 'USE_EXISTING',
): Promise<void> {
  const { id, workflowId, taskQueue, fleet, repositoryName, branch } = manifest;
  const searchable = await ensureSearchAttributes(client.connection as Connection, client.options.namespace);
  const attributes = { [SEARCH_ATTRIBUTES.repository]: repositoryName, [SEARCH_ATTRIBUTES.branch]: branch };
  const input: RunInput = { run: id, fleet, searchable };
  await client.workflow.start(RUN_WORKFLOW, {
    workflowId,
    taskQueue,
    args: [input],
    workflowIdConflictPolicy: ifOpen,
    staticSummary: asMarkdown(oneLine(`${repositoryName}: ${branch}`, 60)),
    staticDetails: `Ralph run \`${id}\`. With no worker, \`ralph-temporal status ${id}\` shows its tasks.`,
    typedSearchAttributes: searchable
      ? Object.entries(attributes).map(([name, value]) => ({ key: { name, type: 'KEYWORD' as const }, value }))
      : [],
  });
}

/** Waits through restarts of the server. If its database is gone, a new execution takes over from the journal. */
export async function waitForWorkflow(client: Client, manifest: Manifest, stopping: AbortSignal): Promise<void> {
  do {
    try {
      await client.workflow.getHandle(manifest.workflowId).result();
      return;
    } catch (error) {
      if (error instanceof WorkflowFailedError) return;
      if (error instanceof WorkflowNotFoundError)
        await startWorkflow(client, manifest, 'USE_EXISTING').catch(() => undefined);
      await sleep(RETRY_MS);
    }
  } while (!stopping.aborted);
}

export async function wakeWorkflow(client: Client, { workflowId }: Manifest): Promise<void> {
  await ifFound(client.workflow.getHandle(workflowId).signal(WAKE_SIGNAL));
}

/** For a run whose ending is on record already. */
export async function closeWorkflow(client: Client, { workflowId }: Manifest): Promise<void> {
  await ifFound(
    client.workflow.getHandle(workflowId).terminate('The run was stopped. `ralph-temporal resume` carries it on.'),
  );
}
