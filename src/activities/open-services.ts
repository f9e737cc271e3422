import { basename } from 'node:path';
import { Mutex } from 'async-mutex';
import { ownerEnv } from '../lib/process/kill-owned.js';
import { Redactor } from '../lib/secrets/redactor.js';
import { SingleFlight } from '../lib/single-flight.js';
import { Notifier } from '../reporting/notify/notifier.js';
import { Recorder } from '../run/recorder.js';
import { readSettingsInForce } from '../run/run-settings.js';
import { listAgentProcesses } from '../run/run-state.js';
import { StopSwitch } from '../run/stop-switch.js';
import type { StoredRun } from '../run/store.js';
import { Repository } from '../workspace/git/repository.js';
import { readGitDirTemplate } from '../workspace/lanes/git-dir.js';
import { LanePool } from '../workspace/lanes/pool.js';
import { envFiles } from '../workspace/path-rules.js';
import type { RunBackend } from './backend/backend.js';
import { LocalBackend, type BackendNeeds } from './backend/local.js';
import { CheckSlots, countCheckSlots } from './checks/check-slots.js';
import { ExclusiveLock } from './checks/exclusive-lock.js';
import type { RunServices } from './services.js';
import { openPlanStore } from './state/plan-store.js';
import { withRunTasks } from './state/run-tasks.js';

/** `checkout` is the user's working copy, which a fleet's worker does not have. */
export async function openServices(
  stored: StoredRun,
  checkout: string | undefined,
  createBackend: (services: BackendNeeds) => RunBackend,
): Promise<RunServices> {
  const { manifest, journal } = stored;
  const { root, folder, branch, repositoryName } = manifest;
  const repository = await Repository.open(root, ownerEnv(stored.owners.commands));
  const redactor = new Redactor(process.env, checkout ? envFiles(checkout, folder) : []);
  const recorder = new Recorder(journal, redactor);
  const plans = withRunTasks(openPlanStore(manifest, repository, recorder), recorder);
  const backend = createBackend({ stored, repository, recorder, redactor, plans });

  const template = await readGitDirTemplate(repository, branch);
  const laneConfig = { repository, template, folder, name: basename(repositoryName), checkout };
  const agentsHere = listAgentProcesses(journal.refresh()).filter(({ machine }) => machine === backend.machine);
  return {
    stored,
    recorder,
    redactor,
    repository,
    backend,
    plans,
    readSettings: () => readSettingsInForce(stored),
    lanes: new LanePool({
      ...laneConfig,
      home: stored.lanesPath,
      oldHome: stored.path('lanes'),
      reserved: agentsHere.map(({ lane }) => lane),
      settings: () => readSettingsInForce(stored),
    }),
    notifier: new Notifier(stored, redactor),
    stop: new StopSwitch(journal, redactor, backend.machine),
    checkLock: new ExclusiveLock(),
    checkSlots: new CheckSlots(() => countCheckSlots(readSettingsInForce(stored))),
    tipLock: new Mutex(),
    singleFlight: new SingleFlight(),
  };
}

/** For a run in the user's own repository. */
export const openLocalServices = (stored: StoredRun): Promise<RunServices> =>
  openServices(stored, stored.manifest.root, (services) => new LocalBackend(services));
