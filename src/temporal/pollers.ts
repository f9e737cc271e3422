import type { Client } from '@temporalio/client';

/** A worker that was polling this recently is taken to be alive. Its polls last a minute. */
const POLLER_AGE_S = 75;
/** A value of Temporal's TaskQueueType. */
const ACTIVITY_QUEUE = 2;

/** The names of the machines that take a fleet's activities. */
export async function listPollingMachines(client: Client, taskQueue: string): Promise<Set<string>> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace: client.options.namespace,
    taskQueue: { name: taskQueue },
    taskQueueType: ACTIVITY_QUEUE,
  });
  const recent = pollers.filter(
    ({ lastAccessTime }) => Date.now() / 1000 - Number(lastAccessTime?.seconds) < POLLER_AGE_S,
  );
  return new Set(recent.map(({ identity }) => identity ?? ''));
}
