// From a request to a run that is under way.
import { join } from 'node:path';
import { prepareHome } from '../../lib/config/home.js';
import type { RawSettings } from '../../lib/config/schema.js';
import { UsageError } from '../../lib/errors.js';
import { withLock } from '../../lib/lock.js';
import { startSupervisorEarly } from '../../lib/process/job.js';
import { wantedTasks } from '../../plan/order.js';
import { refuseFalseFinish } from '../../plan/unread-tasks.js';
import { findFleetTaskQueue } from '../../run/fleet/remote.js';
import { isInGit } from '../../run/manifest.js';
import { orderOptions } from '../../run/next-step.js';
import type { StoredRun } from '../../run/store.js';
import { findTemporal } from '../../temporal/connect.js';
import { assertRunnable, listBillingNotices } from '../../worker/assert-runnable.js';
import type { Repository } from '../../workspace/git/repository.js';
import { Checkout, type CheckoutState } from '../../workspace/git/user-checkout.js';
import { findRepositoryRoot, refreshRun } from '../find.js';
import { assertBranchFits } from './branch.js';
import { createRun, enterBranch, unseenWork } from './create-run.js';
import { attachToRun, changeSettings, dispatchRun, type Launched, type LaunchOptions } from './dispatch.js';
import { findRunsOfPlan, openRepository, runPreflight, type Preflight, type StartRequest } from './preflight.js';

export interface StartOptions extends LaunchOptions {
  /** The default is the current folder. */
  cwd?: string;
  /** The default is the `prd.json` in `cwd`, `ralph/` or `scripts/ralph/`. */
  plan?: string;
  /** As in `.ralph.toml`, over which they win. */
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
  const checkout = new Checkout(repository);
  await checkout.recover();
  if (request.fleet) await (await import('../fleet/remote-runs.js')).discoverRuns(repository.root);
  const runs = findRunsOfPlan(repository.root, request);
  const live = runs.find((run) => run.hasLiveWorker());
  if (live) return attachToRun(live);
  const [latest] = runs;
  if (latest && (await isWithFleet(latest))) {
    return dispatchRun(latest, await findTemporal(latest.readSettings().settings, { start: true }), [], options);
  }

  const found = await runPreflight(repository, request);
  const { unfinishedRun, settings } = found;
  const unseen = await finishedUnseen(found);
  if (unseen) return unseen;
  refuseFalseFinish(found.plan);
  if (!unfinishedRun && !wantedTasks(found.plan, orderOptions(settings)).length) return undefined;
  found.notices.push(...found.plan.doubts);
  if (!(unfinishedRun?.manifest.fleet ?? request.fleet)) found.notices.push(...listBillingNotices(settings));
  if (!(unfinishedRun?.manifest.fleet ?? request.fleet)) await assertRunnable(repository.root, settings, found.branch);
  const state = await checkout.state(unfinishedRun && found.planPaths.autoCommitted);
  await assertBranchFits(repository, found.branch, found.plan, found.planPaths, state);
  if (!unfinishedRun) await assertClean(found, state, options);
  else if (unfinishedRun.manifest.fleet && state.dirty.length) {
    throw new UsageError(
      `The workers cannot see your edits to ${state.dirty.join(', ')}. Commit them and push ${found.branch} first.`,
    );
  }

  prepareHome();
  if (!request.fleet && !options.detach) startSupervisorEarly();
  const [temporal, fleetQueue] = await Promise.all([
    findTemporal(settings, { start: true }),
    !unfinishedRun && request.fleet ? findFleetQueue(found) : undefined,
  ]);
  if (unfinishedRun) {
    await enterBranch(found, state);
    await changeSettings(unfinishedRun, found);
  }
  const run = unfinishedRun ?? (await createRun(found, state, fleetQueue));
  return dispatchRun(run, temporal, found.notices, options);
}

/** Such a run is only watched, whatever flags come with the command. */
async function isWithFleet(run: StoredRun): Promise<boolean> {
  if (!run.manifest.fleet) return false;
  await refreshRun(run);
  return Boolean(run.journal.state.started) && !run.journal.state.ending;
}

/** A fleet that finished while this clone was away leaves only its ending to be shown, and its work to be fetched. */
async function finishedUnseen({ repository, branch, lastRun: run }: Preflight): Promise<Launched | undefined> {
  if (!run?.manifest.fleet || run.manifest.branch !== branch || run.journal.state.ending?.kind !== 'complete')
    return undefined;
  const head = await repository.resolve(`refs/heads/${branch}`);
  if (
    !head ||
    (await repository.isAncestor(run.ref('tip'), head)) ||
    !(await repository.isAncestor(head, run.ref('tip')))
  )
    return undefined;
  return {
    run,
    from: run.journal.entries.findLastIndex(({ events }) => events.some(({ type }) => type === 'run-ended')),
  };
}

async function assertClean(found: Preflight, state: CheckoutState, { confirmDirty }: StartOptions): Promise<void> {
  const unseen = unseenWork(found, state);
  if (!unseen.length || found.settings.allow_dirty || (await confirmDirty?.(unseen))) return;
  const some = `${unseen.slice(0, 5).join(', ')}${unseen.length > 5 ? ` and ${unseen.length - 5} more` : ''}`;
  throw new UsageError(
    `Agents would not see these uncommitted changes: ${some}. Commit or stash them, or give --allow-dirty to leave them as they are.`,
  );
}

async function findFleetQueue({ repository, planPaths, flags, notices }: Preflight): Promise<string> {
  if (![planPaths.plan, planPaths.progress, planPaths.prompt ?? ''].every(isInGit)) {
    throw new UsageError(
      'A fleet can use only what git holds. Move the plan, its progress file and the prompt into the repository, and do not ignore them.',
    );
  }
  if (flags.tool ?? flags.agent_cmd ?? flags.checks)
    notices.push('Each worker uses its own agent and checks, and not those given here.');
  return findFleetTaskQueue(repository.root);
}
