// From a request to a run that is under way.
import { join } from 'node:path';
import { describeStrandedTicks } from '../../activities/state/stranded-ticks.js';
import { describeTicksLeftBehind } from '../../activities/state/ticks-left-behind.js';
import { prepareHome } from '../../lib/config/home.js';
import type { RawSettings } from '../../lib/config/schema.js';
import { UsageError } from '../../lib/errors.js';
import { listSome } from '../../lib/lists.js';
import { withLock } from '../../lib/lock.js';
import { wantedTasks } from '../../plan/order.js';
import { refuseFalseFinish } from '../../plan/unread-tasks.js';
import { orderOptions } from '../../run/next-step.js';
import type { StoredRun } from '../../run/store.js';
import { findTemporal } from '../../temporal/connect.js';
import type { Repository } from '../../workspace/git/repository.js';
import { Checkout, type CheckoutState } from '../../workspace/git/user-checkout.js';
import type { Launched, LaunchOptions } from '../backend/backend.js';
import { loadBackend } from '../backend/load.js';
import { describeDamagedRuns } from '../damaged-runs.js';
import { assertBranchFits } from './branch.js';
import { createRun, enterBranch, unseenWork } from './create-run.js';
import { changeSettings, dispatchRun } from './dispatch.js';
import { findRunsOfPlan, openRepository, runPreflight, type Preflight, type StartRequest } from './preflight.js';

export interface StartOptions extends LaunchOptions {
  /** The default is the current folder. */
  cwd?: string;
  /** The default is the nearest plan in `cwd` or above it. */
  plan?: string;
  /** As in `.ralph.toml`, over which they win. An open run keeps those it was given before, unless they are `null` here. */
  settings?: RawSettings;
  fleet?: boolean;
  /** Asked whether to start although these files are uncommitted. Without it, the answer is no. */
  confirmDirty?(paths: string[]): Promise<boolean>;
}

export function toStartRequest({
  cwd = process.cwd(),
  plan,
  settings = {},
  fleet = false,
}: StartOptions): StartRequest {
  return { cwd, plan, fleet, flags: settings };
}

/** Runs a plan, or carries on its open run. Undefined means that every task was done already. */
export async function startRun(options: StartOptions = {}): Promise<Launched | undefined> {
  const request = toStartRequest(options);
  const repository = await openRepository(request.cwd);
  try {
    // Two commands at once must not make two runs.
    return await withLock(join(new Checkout(repository).records, 'start.lock'), () =>
      start(repository, request, options),
    );
  } finally {
    repository.close();
  }
}

async function start(
  repository: Repository,
  request: StartRequest,
  options: StartOptions,
): Promise<Launched | undefined> {
  await new Checkout(repository).recover();
  const underWay = await rejoinRun(repository.root, request);
  if (underWay) return underWay;

  const preflight = await runPreflight(repository, request);
  const endedMeanwhile = await findUnseenEnding(preflight);
  if (endedMeanwhile) return endedMeanwhile;

  refuseFalseFinish(preflight.plan);
  preflight.notices.push(...preflight.plan.doubts);
  return preflight.unfinishedRun
    ? continueRun(preflight.unfinishedRun, preflight, options)
    : beginRun(preflight, options);
}

async function rejoinRun(root: string, request: StartRequest): Promise<Launched | undefined> {
  await (await loadBackend(request)).discoverRuns(root);
  const runs = findRunsOfPlan(root, request);
  const run = runs.find((each) => each.hasLiveWorker()) ?? runs[0];
  return run && (await loadBackend(run.manifest)).rejoin(run);
}

async function findUnseenEnding({ lastRun, branch, repository }: Preflight): Promise<Launched | undefined> {
  if (lastRun?.manifest.branch !== branch) return undefined;
  return (await loadBackend(lastRun.manifest)).findUnseenEnding(lastRun, repository);
}

async function beginRun(preflight: Preflight, options: StartOptions): Promise<Launched | undefined> {
  const { backend, repository, plan, settings, notices } = preflight;
  notices.push(...(await describeDamagedRuns(repository.root)));
  await assertTicksHaveWork(preflight);
  if (!wantedTasks(plan, orderOptions(settings)).length) return undefined;
  const state = await checkMachineAndBranch(preflight);
  await assertClean(preflight, state, options);

  prepareHome();
  const [temporal, queue] = await Promise.all([
    findTemporal(settings, { start: true }),
    backend.findSharedQueue(preflight),
  ]);
  return dispatchRun(await createRun(preflight, state, queue), { temporal, notices, detach: options.detach });
}

async function assertTicksHaveWork({ repository, plan, planPaths, branch, lastRun }: Preflight): Promise<void> {
  const stranded = await describeStrandedTicks(repository, { planPaths, reading: plan.reading });
  if (stranded) throw new UsageError(stranded);
  const head = await repository.resolve(`refs/heads/${branch}`);
  if (!head || lastRun?.manifest.branch !== branch) return;
  const leftBehind = await describeTicksLeftBehind(repository, lastRun.manifest, lastRun.journal.state, plan, head);
  if (leftBehind) throw new UsageError(leftBehind);
}

async function continueRun(run: StoredRun, preflight: Preflight, { detach }: StartOptions): Promise<Launched> {
  const { backend, planPaths, settings, notices } = preflight;
  const state = await checkMachineAndBranch(preflight, planPaths.autoCommitted);
  backend.assertEditsVisible(run, state.dirty);

  prepareHome();
  const temporal = await findTemporal(settings, { start: true });
  await enterBranch(preflight, state);
  await changeSettings(run, preflight);
  return dispatchRun(run, { temporal, notices, detach });
}

/** Gives the checkout's state. With `paths`, looks for changes in those alone. */
async function checkMachineAndBranch(preflight: Preflight, paths?: string[]): Promise<CheckoutState> {
  const { backend, repository, branch } = preflight;
  preflight.notices.push(...(await backend.checkMachine(repository.root, preflight.settings, branch)));
  const state = await new Checkout(repository).state(paths);
  await assertBranchFits(repository, branch, preflight.plan, preflight.planPaths, state);
  return state;
}

async function assertClean(preflight: Preflight, state: CheckoutState, { confirmDirty }: StartOptions): Promise<void> {
  const unseen = unseenWork(preflight, state);
  if (!unseen.length || preflight.settings.allow_dirty || (await confirmDirty?.(unseen))) return;
  throw new UsageError(
    `Agents would not see these uncommitted changes: ${listSome(unseen)}. Commit or stash them, or give --allow-dirty to leave them as they are.`,
  );
}
