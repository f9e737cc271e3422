// A fleet run as any clone sees it: its commits come through `origin`, and its journal through Temporal.
import type { Client } from '@temporalio/client';
import { prepareHome } from '../../lib/config/home.js';
import { readSettingsFiles } from '../../lib/config/settings.js';
import { messageOf } from '../../lib/errors.js';
import type { EventBody } from '../../run/events.js';
import { JournalSync } from '../../run/fleet/journal-sync.js';
import { readMachineName } from '../../run/fleet/machine-name.js';
import { Remote } from '../../run/fleet/remote.js';
import { OPEN_ID_PREFIX } from '../../run/fleet/shared-entry.js';
import type { Manifest } from '../../run/manifest.js';
import { FLEET_DEFAULTS } from '../../run/run-settings.js';
import { countTasks } from '../../run/run-state.js';
import { StoredRun } from '../../run/store.js';

const PULL_EVERY_MS = 1000;

/** This process's way to one run. */
interface Link {
  sync: JournalSync;
  pulledAt: number;
  /** An idle connection does not keep the process alive, so it is never closed. */
  client?: Client;
}

const links = new WeakMap<StoredRun, Link>();

async function getLink(run: StoredRun): Promise<Link> {
  const { TemporalLogs } = await import('../../temporal/message-logs.js');
  const logs = new TemporalLogs(() => connect(run));
  const link = links.get(run) ?? {
    sync: new JournalSync(run, { machine: readMachineName(run.path()), logs, isWorker: false }),
    pulledAt: 0,
  };
  links.set(run, link);
  return link;
}

async function connect(run: StoredRun): Promise<Client> {
  const link = await getLink(run);
  if (link.client) return link.client;
  const [{ findTemporal }, { connectClient }] = await Promise.all([
    import('../../temporal/connect.js'),
    import('../../temporal/client.js'),
  ]);
  const temporal = await findTemporal(run.readSettings().settings);
  if (!temporal) throw new Error('TEMPORAL_ADDRESS is not set, and no local server is running.');
  return (link.client = connectClient(temporal));
}

export const getJournalSync = async (run: StoredRun): Promise<JournalSync> => (await getLink(run)).sync;

/** What is out of reach leaves the view as it was, unless there is nothing to show without it. */
export async function pullNow(run: StoredRun): Promise<void> {
  run.journal.refresh();
  const link = await getLink(run);
  if (Date.now() - link.pulledAt < PULL_EVERY_MS) return;
  const pulled = link.sync.sync().then(() => haltIfUnopened(run, link.sync));
  await pulled.catch((error: unknown) => {
    if (!run.journal.entries.length) throw error;
    if (!link.pulledAt) process.emitWarning(`This may be out of date. ${messageOf(error)}`);
  });
  link.pulledAt = Date.now();
}

async function haltIfUnopened(run: StoredRun, sync: JournalSync): Promise<void> {
  const { state } = run.journal;
  if (!state.started || state.ending) return;
  const { findUnopenedRun } = await import('../../temporal/unopened-run.js');
  const found = await findUnopenedRun(await connect(run), run.manifest.workflowId);
  if (!found) return;
  const { runId, message } = found;
  const ending = { kind: 'halted', message, ...countTasks(state) } as const;
  // The id is the execution's, so a clone that looks while `resume` starts the next one cannot halt the run again.
  await sync.sendEntry(
    [
      { type: 'halted', message },
      { type: 'run-ended', ending },
    ],
    `${OPEN_ID_PREFIX}${runId}`,
  );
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

export async function sendToFleet(run: StoredRun, ...facts: EventBody[]): Promise<void> {
  if (!(await (await getJournalSync(run)).send(...facts))) return;
  const { wakeWorkflow } = await import('../../temporal/run-workflow.js');
  // Workers also look for commands by themselves, only later.
  await connect(run)
    .then((client) => wakeWorkflow(client, run.manifest))
    .catch(() => undefined);
}

/** How many workers poll for the run. Undefined when the cluster cannot be asked. */
export async function countWorkers(run: StoredRun): Promise<number | undefined> {
  const { listPollingMachines } = await import('../../temporal/pollers.js');
  return connect(run)
    .then(async (client) => (await listPollingMachines(client, run.manifest.taskQueue)).size)
    .catch(() => undefined);
}

/** Each worker removes its own copy when it finds the run gone. The branch stays. */
export async function removeFromRemote(run: StoredRun): Promise<void> {
  const { remote, shared } = await getJournalSync(run);
  // The log is still open if the machine that ended the run could not store it.
  if (shared.log?.isOpen) await shared.closeLog();
  const refs = [...(await remote.listRefs(run.ref('*'))).keys()];
  if (refs.length) await remote.push(...refs.map((ref) => `:${ref}`));
}
