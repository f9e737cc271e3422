// From a request to a run that is under way.
import { join } from 'node:path';
import { describeStrandedTicks } from '../../activities/state/stranded-ticks.js';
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
import { findRepositoryRoot } from '../find.js';
import { assertBranchFits } from './branch.js';
import { createRun, enterBranch, unseenWork } from './create-run.js';
import { changeSettings, dispatchRun } from './dispatch.js';
import { findRunsOfPlan, openRepository, runPreflight, type Preflight, type StartRequest } from './preflight.js';

export interface StartOptions extends LaunchOptions {
  /** The default is the current folder. */
  cwd?: string;
  /** The default is the `prd.json` in `cwd`, `ralph/` or `scripts/ralph/`. */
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
  const repository = await openRepository(findRepositoryRoot(request.cwd));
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

  const found = await runPreflight(repository, request);
  const unseen = await findUnseenEnding(found);
  if (unseen) return unseen;

  refuseFalseFinish(found.plan);
  found.notices.push(...found.plan.doubts);
  return found.unfinishedRun ? continueRun(found.unfinishedRun, found, options) : begin(found, options);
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

async function begin(found: Preflight, options: StartOptions): Promise<Launched | undefined> {
  const { backend, repository, plan, planPaths, settings, notices } = found;
  notices.push(...(await describeDamagedRuns(repository.root)));
  const stranded = await describeStrandedTicks(repository, { planPaths, reading: plan.reading });
  if (stranded) throw new UsageError(stranded);
  if (!wantedTasks(plan, orderOptions(settings)).length) return undefined;
  const state = await checkMachineAndBranch(found);
  await assertClean(found, state, options);

  prepareHome();
  const [temporal, queue] = await Promise.all([
    findTemporal(settings, { start: true }),
    backend.findSharedQueue(found),
  ]);
  return dispatchRun(await createRun(found, state, queue), { temporal, notices, detach: options.detach });
}

async function continueRun(run: StoredRun, found: Preflight, { detach }: StartOptions): Promise<Launched> {
  const { backend, planPaths, settings, notices } = found;
  const state = await checkMachineAndBranch(found, planPaths.autoCommitted);
  backend.assertEditsVisible(run, state.dirty);

  prepareHome();
  const temporal = await findTemporal(settings, { start: true });
  await enterBranch(found, state);
  await changeSettings(run, found);
  return dispatchRun(run, { temporal, notices, detach });
}

/** Gives the checkout's state. With `paths`, looks for changes in those alone. */
async function checkMachineAndBranch(found: Preflight, paths?: string[]): Promise<CheckoutState> {
  const { backend, repository, branch } = found;
  found.notices.push(...(await backend.checkMachine(repository.root, found.settings, branch)));
  const state = await new Checkout(repository).state(paths);
  await assertBranchFits(repository, branch, found.plan, found.planPaths, state);
  return state;
}

async function assertClean(found: Preflight, state: CheckoutState, { confirmDirty }: StartOptions): Promise<void> {
  const unseen = unseenWork(found, state);
  if (!unseen.length || found.settings.allow_dirty || (await confirmDirty?.(unseen))) return;
  throw new UsageError(
    `Agents would not see these uncommitted changes: ${listSome(unseen)}. Commit or stash them, or give --allow-dirty to leave them as they are.`,
  );
}
