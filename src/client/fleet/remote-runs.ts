// A fleet run as any clone sees it: records come and go through `origin`, and Temporal only wakes the workflow.
import type { Client } from '@temporalio/client';
import { agentQueue } from '../../contract.js';
import { prepareHome } from '../../lib/config/home.js';
import { readSettingsFiles } from '../../lib/config/settings.js';
import { messageOf } from '../../lib/errors.js';
import type { EventBody } from '../../run/events.js';
import { JournalSync } from '../../run/fleet/journal-sync.js';
import { Remote } from '../../run/fleet/remote.js';
import type { Manifest } from '../../run/manifest.js';
import { FLEET_DEFAULTS } from '../../run/run-settings.js';
import { StoredRun } from '../../run/store.js';

const PULL_EVERY_MS = 1000;
/** A worker that was polling this recently is taken to be alive. Its polls last a minute. */
const POLLER_AGE_S = 75;
const ACTIVITY_QUEUE = 2;

const syncs = new WeakMap<StoredRun, { sync: JournalSync; pulledAt: number }>();

function getSyncState(run: StoredRun): { sync: JournalSync; pulledAt: number } {
  const state = syncs.get(run) ?? { sync: new JournalSync(run), pulledAt: 0 };
  syncs.set(run, state);
  return state;
}

export const getJournalSync = (run: StoredRun): JournalSync => getSyncState(run).sync;

/** A remote that is out of reach leaves the view as it was, unless there is nothing to show without it. */
export async function pullNow(run: StoredRun): Promise<void> {
  run.journal.refresh();
  const state = getSyncState(run);
  if (Date.now() - state.pulledAt < PULL_EVERY_MS) return;
  await state.sync.pull().catch((error: unknown) => {
    if (!run.journal.entries.length) throw error;
    if (!state.pulledAt) process.emitWarning(`This may be out of date. ${messageOf(error)}`);
  });
  state.pulledAt = Date.now();
}

/** The runs on this clone's origin, newest first. Those that other clones started become known here. */
export async function discoverRuns(root: string): Promise<StoredRun[]> {
  const manifests = await new Remote(root).manifests('*').catch(() => []);
  return manifests
    .sort((a, b) => b.createdAt - a.createdAt)
    .map((manifest) => StoredRun.find(manifest.id) ?? adopt(manifest));
}

function adopt(manifest: Manifest): StoredRun {
  prepareHome();
  const run = new StoredRun(manifest);
  const files = { ...FLEET_DEFAULTS, ...readSettingsFiles([manifest.root]) };
  run.saveSettings({ files, flags: {} });
  run.save();
  return run;
}

async function withClient<T>(run: StoredRun, use: (client: Client) => Promise<T>): Promise<T | undefined> {
  const [{ findTemporal }, { connectClient }] = await Promise.all([
    import('../../temporal/connect.js'),
    import('../../temporal/client.js'),
  ]);
  const temporal = await findTemporal(run.readSettings().settings);
  if (!temporal) return undefined;
  const client = connectClient(temporal);
  try {
    return await use(client);
  } finally {
    await client.connection.close();
  }
}

export async function sendToFleet(run: StoredRun, ...facts: EventBody[]): Promise<void> {
  await getJournalSync(run).push(...facts);
  const { wakeWorkflow } = await import('../../temporal/run-workflow.js');
  // Workers also look for commands by themselves, only later.
  await withClient(run, (client) => wakeWorkflow(client, run.manifest)).catch(() => undefined);
}

/** How many workers poll for the run. Undefined when the cluster cannot be asked. */
export async function countWorkers(run: StoredRun): Promise<number | undefined> {
  const { taskQueue } = run.manifest;
  const count = async (client: Client): Promise<number> => {
    const answers = await Promise.all(
      [taskQueue, agentQueue(taskQueue)].map((name) =>
        client.workflowService.describeTaskQueue({
          namespace: client.options.namespace,
          taskQueue: { name },
          taskQueueType: ACTIVITY_QUEUE,
        }),
      ),
    );
    const recent = answers
      .flatMap(({ pollers }) => pollers)
      .filter(({ lastAccessTime }) => Date.now() / 1000 - Number(lastAccessTime?.seconds) < POLLER_AGE_S);
    return new Set(recent.map(({ identity }) => identity)).size;
  };
  return withClient(run, count).catch(() => undefined);
}
