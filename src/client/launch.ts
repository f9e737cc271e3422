// From a request to a run that is under way.
import { isAbsolute, join } from 'node:path';
import { prepareHome } from '../config/home.js';
import type { RawSettings } from '../config/schema.js';
import { assertBranchFits } from '../launch/branch.js';
import { createRun, enterBranch, unseenWork } from '../launch/create.js';
import { assertRunnable, openRepository, runsOfPlan, survey, type Request, type Survey } from '../launch/survey.js';
import { refuseFalseFinish } from '../plan/doubts.js';
import { wantedTasks } from '../plan/order.js';
import { warmUp } from '../process/job.js';
import { Checkout, type CheckoutState } from '../repo/checkout.js';
import type { Repository } from '../repo/repository.js';
import type { StoredRun } from '../run/store.js';
import { findTemporal } from '../server/connect.js';
import { orderOptions } from '../steps/standing.js';
import { UsageError } from '../support/errors.js';
import { withLock } from '../support/lock.js';
import { refreshRun, rootAbove } from './find.js';
import { changeSettings, setGoing, watching, type Launched, type LaunchOptions } from './go.js';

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

export function requestOf({ cwd = process.cwd(), plan, settings = {}, fleet = false }: StartOptions): Request {
  return { cwd, plan, fleet, flags: settings };
}

/** Runs a plan, or carries on its open run. Undefined means that every task was done already. */
export async function startRun(options: StartOptions = {}): Promise<Launched | undefined> {
  const request = requestOf(options);
  const repository = await openRepository(rootAbove(request.cwd));
  try {
    // Two commands at once must not make two runs.
    return await withLock(join(new Checkout(repository).records, 'start.lock'), () =>
      start(repository, request, options),
    );
  } finally {
    repository.close();
  }
}

async function start(repository: Repository, request: Request, options: StartOptions): Promise<Launched | undefined> {
  const checkout = new Checkout(repository);
  await checkout.recover();
  if (request.fleet) await (await import('./fleet.js')).discoverRuns(repository.root);
  const runs = runsOfPlan(repository.root, request);
  const live = runs.find((run) => run.hasLiveWorker());
  if (live) return watching(live);
  const [latest] = runs;
  if (latest && (await isWithFleet(latest))) {
    return setGoing(latest, await findTemporal(latest.readSettings().settings, { start: true }), [], options);
  }

  const found = await survey(repository, request);
  const { openRun, settings } = found;
  const unseen = await finishedUnseen(found);
  if (unseen) return unseen;
  refuseFalseFinish(found.plan);
  if (!openRun && !wantedTasks(found.plan, orderOptions(settings)).length) return undefined;
  found.notices.push(...found.plan.doubts);
  if (!(openRun?.manifest.fleet ?? request.fleet)) await assertRunnable(repository.root, settings, found.branch);
  const state = await checkout.state(openRun && found.papers.belongings);
  await assertBranchFits(repository, found.branch, found.plan, found.papers, state);
  if (!openRun) await assertClean(found, state, options);
  else if (openRun.manifest.fleet && state.dirty.length) {
    throw new UsageError(
      `The workers cannot see your edits to ${state.dirty.join(', ')}. Commit them and push ${found.branch} first.`,
    );
  }

  prepareHome();
  if (!request.fleet && !options.detach) warmUp();
  const [temporal, fleetQueue] = await Promise.all([
    findTemporal(settings, { start: true }),
    !openRun && request.fleet ? queueFor(found) : undefined,
  ]);
  if (openRun) {
    await enterBranch(found, state);
    await changeSettings(openRun, found);
  }
  const run = openRun ?? (await createRun(found, state, fleetQueue));
  return setGoing(run, temporal, found.notices, options);
}

/** Such a run is only watched, whatever flags come with the command. */
async function isWithFleet(run: StoredRun): Promise<boolean> {
  if (!run.manifest.fleet) return false;
  await refreshRun(run);
  return Boolean(run.journal.ledger.started) && !run.journal.ledger.ending;
}

/** A fleet that finished while this clone was away leaves only its ending to be shown, and its work to be fetched. */
async function finishedUnseen({ repository, branch, lastRun: run }: Survey): Promise<Launched | undefined> {
  if (!run?.manifest.fleet || run.manifest.branch !== branch || run.journal.ledger.ending?.kind !== 'complete')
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

async function assertClean(found: Survey, state: CheckoutState, { confirmDirty }: StartOptions): Promise<void> {
  const unseen = unseenWork(found, state);
  if (!unseen.length || found.settings.allow_dirty || (await confirmDirty?.(unseen))) return;
  const some = `${unseen.slice(0, 5).join(', ')}${unseen.length > 5 ? ` and ${unseen.length - 5} more` : ''}`;
  throw new UsageError(
    `Agents would not see these uncommitted changes: ${some}. Commit or stash them, or give --allow-dirty to leave them as they are.`,
  );
}

async function queueFor({ repository, papers, flags, notices }: Survey): Promise<string> {
  if ([papers.plan, papers.progress, papers.prompt ?? ''].some((path) => isAbsolute(path))) {
    throw new UsageError(
      'A fleet can use only what git holds. Move the plan, its progress file and the prompt into the repository, and do not ignore them.',
    );
  }
  if (flags.tool ?? flags.agent_cmd ?? flags.checks)
    notices.push('Each worker uses its own agent and checks, and not those given here.');
  return (await import('./fleet-start.js')).fleetQueueOf(repository.root);
}
