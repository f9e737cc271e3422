// Runs a plan through the real activities, in the test's own process. That costs a fraction of a command with a
// worker, so it is the place to test what activities do. tests/workflows and tests/e2e cover how they are scheduled.
import { setTimeout as sleep } from 'node:timers/promises';
import { runAgent } from '../../src/activities/agent/run-agent.js';
import { checkCandidate } from '../../src/activities/checks/check-candidate.js';
import { commitCandidate } from '../../src/activities/commit/build-candidate.js';
import { land } from '../../src/activities/commit/land.js';
import { describeFault } from '../../src/activities/faults.js';
import { orIfInterrupted } from '../../src/activities/lane-commands.js';
import { openLocalServices } from '../../src/activities/open-services.js';
import type { RunServices } from '../../src/activities/services.js';
import { rejectCandidate } from '../../src/activities/state/charge-attempt.js';
import { finishRun } from '../../src/activities/state/finish.js';
import { shutDown } from '../../src/activities/state/shutdown.js';
import { recordStart } from '../../src/activities/state/start.js';
import { syncAndPick } from '../../src/activities/state/sync-and-pick.js';
import { createRun } from '../../src/client/start/create-run.js';
import { changeSettings } from '../../src/client/start/dispatch.js';
import { openRepository, runPreflight } from '../../src/client/start/preflight.js';
import { prepareHome } from '../../src/lib/config/home.js';
import type { RawSettings } from '../../src/lib/config/schema.js';
import { describeEvent } from '../../src/reporting/event-text.js';
import { statusOf, type RunStatus } from '../../src/reporting/status.js';
import type { Ending } from '../../src/run/event-parts.js';
import type { StoredRun } from '../../src/run/store.js';
import { Checkout } from '../../src/workspace/git/user-checkout.js';
import { logged, type Project } from './project.js';
import { stopWithTest } from './unfinished.js';

export interface LoopResult {
  ending: Ending;
  status: RunStatus;
  /** Every line that the terminal would have shown of the run's events. */
  said: string;
  run: StoredRun;
}

/** Like `start --agent-cmd`, with one lane. A second call carries the open run on. */
export function runLoop(
  project: Project,
  agent: string,
  settings: RawSettings = {},
  plan?: string,
): Promise<LoopResult> {
  return withEnvironment(project, async () =>
    carryOut(await openRun(project, { agent_cmd: logged(agent), ...settings }, plan)),
  );
}

/** Like `resume`. */
export const resumeLoop = (project: Project, run: StoredRun): Promise<LoopResult> =>
  withEnvironment(project, () => carryOut(run));

async function carryOut(run: StoredRun): Promise<LoopResult> {
  const services = await openLocalServices(run);
  return stopWithTest(takeTasks(services), () => services.stop.stopWorker());
}

async function takeTasks(services: RunServices): Promise<LoopResult> {
  const run = services.stored;
  try {
    await recordStart(services, { agent: 'command' }, []);
    while (await takeOneTask(services));
    if (!services.stop.signal.aborted) await finishRun(services, { cancelled: false });
  } catch (error) {
    services.stop.halt(describeFault(error));
  }
  const ending = await shutDown(services);
  const events = run.journal.entries.flatMap((entry) => entry.events);
  const said = events.flatMap((event) => describeEvent(event)?.text ?? []).join('\n');
  return { ending, status: statusOf(run), said, run };
}

/** Begins a run, and leaves it to `use` to call its activities and to shut it down. */
export function withServices<T>(
  project: Project,
  agent: string,
  settings: RawSettings,
  use: (services: RunServices) => Promise<T>,
): Promise<T> {
  return withEnvironment(project, async () => {
    const services = await openLocalServices(await openRun(project, { agent_cmd: logged(agent), ...settings }));
    await recordStart(services, { agent: 'command' }, []);
    return use(services);
  });
}

/** Gives this process the project's environment meanwhile, as a command would have it. */
export async function withEnvironment<T>(project: Project, action: () => Promise<T>): Promise<T> {
  const own = process.env;
  process.env = Object.fromEntries(Object.entries(project.env).filter(([, value]) => value !== undefined));
  try {
    return await action();
  } finally {
    process.env = own;
  }
}

async function openRun(project: Project, flags: RawSettings, plan?: string): Promise<StoredRun> {
  const repository = await openRepository(project.root);
  try {
    prepareHome();
    const preflight = await runPreflight(repository, { cwd: project.root, plan, flags, fleet: false });
    if (preflight.unfinishedRun) await changeSettings(preflight.unfinishedRun, preflight);
    return preflight.unfinishedRun ?? (await createRun(preflight, await new Checkout(repository).state()));
  } finally {
    repository.close();
  }
}

/** False when nothing more can start. */
async function takeOneTask(services: RunServices): Promise<boolean> {
  const { signal } = services.stop;
  const schedule = await syncAndPick(services, { working: [], stacked: [] });
  const { ready, tip, limits, halted, stopping } = schedule;
  const [task] = ready;
  const isSpent = limits.budgetSpent || (limits.iterationsLeft ?? 1) <= 0;
  if (!task?.next || halted || stopping || (isSpent && task.next !== 'queue')) return false;
  await sleep(Math.max(0, (task.notBefore ?? 0) - Date.now()));

  const { key, turn } = task;
  if (task.next !== 'queue') {
    await runAgent(services, task.next, { run: services.stored.id, task: key, turn, base: tip }, signal);
    return true;
  }
  return orIfInterrupted(false, queueTask(services, key, tip));
}

async function queueTask(services: RunServices, key: string, tip: string): Promise<boolean> {
  const { signal } = services.stop;
  const made = await commitCandidate(services, key, tip, signal);
  if (made.outcome === 'stacked' && (await checkCandidate(services, key, made.commit, false, signal)) === 'passed')
    return (await land(services, key, made.commit)).outcome !== 'unapproved';
  rejectCandidate(services, key);
  return true;
}
