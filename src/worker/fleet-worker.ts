import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Context } from '@temporalio/activity';
import { createRunActivities } from '../activities/index.js';
import { homePath, prepareHome } from '../lib/config/home.js';
import type { RawSettings } from '../lib/config/schema.js';
import { loadSettings } from '../lib/config/settings.js';
import { messageOf, UsageError } from '../lib/errors.js';
import { tryLock } from '../lib/lock.js';
import { startSupervisorEarly } from '../lib/process/job.js';
import { chooseSandboxBackend } from '../lib/sandbox/choose.js';
import { digest } from '../lib/text.js';
import { readMachineName } from '../run/fleet/machine-name.js';
import { findFleetTaskQueue } from '../run/fleet/remote.js';
import { StoredRun } from '../run/store.js';
import { connectClient } from '../temporal/client.js';
import { findTemporal, keepServerAlive } from '../temporal/connect.js';
import { installRuntime } from '../worker.js';
import { Git } from '../workspace/git/git.js';
import { assertRunnable } from './assert-runnable.js';
import { serveQueues } from './fleet-queues.js';
import { FleetRuns } from './fleet-runs.js';

export interface FleetWorkerOptions {
  /** The one repository that this worker serves. */
  repo: string;
  /** How many agents, and how many candidates' checks, run here at once. */
  lanes?: number;
  settings?: RawSettings;
  /** Where Prometheus metrics are served, such as `127.0.0.1:9464`. */
  metrics?: string;
  /** Is told why this worker takes no more work, and who pays for its agents where an exported key puts that in doubt. */
  onNotice?: (notice: string) => void;
}

export interface FleetWorker {
  taskQueue: string;
  /** Settles when the worker has ended. */
  running: Promise<void>;
  /** Takes no more work, and lets what is under way finish. */
  drain(): void;
  /** Also ends what is under way. Its files are kept, and another worker goes on from them. */
  interrupt(): void;
}

export async function startFleetWorker({
  repo,
  lanes = 1,
  settings: flags = {},
  metrics,
  onNotice,
}: FleetWorkerOptions): Promise<FleetWorker> {
  const url = existsSync(repo) ? resolve(repo) : repo;
  const settings = loadSettings(flags);
  if (settings.tool ?? settings.agent_cmd) await assertRunnable('.', { ...settings, pr: false });
  await chooseSandboxBackend(settings.sandbox);
  prepareHome();
  const home = homePath('fleet', digest(url, 16));
  const unlock = tryLock(join(home, 'worker.lock'));
  if (!unlock)
    throw new UsageError(
      'A worker on this machine already serves that repository. Give it more --lanes, or set another RALPH_HOME.',
    );

  const clone = await cloneOnce(url, home);
  const taskQueue = await findFleetTaskQueue(clone);
  const temporal = await findTemporal(settings, { start: true });
  const stopKeepingAlive = keepServerAlive(settings);
  const client = connectClient(temporal);
  startSupervisorEarly();
  installRuntime(metrics);

  const runsDir = join(home, 'runs');
  const machine = readMachineName(home, ...StoredRun.all(runsDir).map((run) => run.path()));
  const runs = new FleetRuns({ machine, taskQueue, clone, runsDir, flags, client, onNotice });
  await runs.takeOver();
  const activities = createRunActivities((id) => runs.open(id, Context.current().info.workflowExecution));
  const queues = await serveQueues({ temporal, taskQueue, machine, lanes, runs, activities });

  const drain = (): void => queues.drain();
  const running = queues.running.finally(async () => {
    await runs.close();
    stopKeepingAlive();
    await client.connection.close();
    unlock();
  });
  return {
    taskQueue,
    running,
    drain,
    interrupt() {
      drain();
      runs.interrupt();
    },
  };
}

async function cloneOnce(url: string, home: string): Promise<string> {
  const clone = join(home, 'repository.git');
  if (!existsSync(clone)) {
    rmSync(`${clone}.part`, { recursive: true, force: true });
    await new Git(home)
      .run(['clone', '-q', '--bare', '--origin', 'origin', '--', url, `${clone}.part`])
      .catch((error: unknown) => {
        throw new UsageError(`The repository cannot be cloned. ${messageOf(error)}`);
      });
    renameSync(`${clone}.part`, clone);
  }
  // Under `safe.bareRepository=explicit`, git uses a bare repository only where something names it.
  writeFileSync(join(clone, '.git'), 'gitdir: .\n');
  return clone;
}
