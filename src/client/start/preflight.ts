// Everything that `start` finds out, and refuses, before it changes anything.
import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { homePath } from '../../lib/config/home.js';
import type { RawSettings } from '../../lib/config/schema.js';
import { readSettingsFiles, withFlags } from '../../lib/config/settings.js';
import { messageOf, UsageError } from '../../lib/errors.js';
import { requireRepositoryRoot } from '../../lib/repository-root.js';
import { findPlan } from '../../plan/find.js';
import { diskFiles, loadPlan } from '../../plan/load.js';
import type { Plan } from '../../plan/types.js';
import type { PlanPaths } from '../../run/manifest.js';
import { findArchiveCommit } from '../../run/merges.js';
import { StoredRun, type StoredSettings } from '../../run/store.js';
import { unfinishedOperation } from '../../workspace/git/operations.js';
import { Repository } from '../../workspace/git/repository.js';
import { isWithin } from '../../workspace/path-rules.js';
import type { ClientBackend } from '../backend/backend.js';
import { loadBackend } from '../backend/load.js';
import { chooseBranch } from './branch.js';
import { describeKeptLimits, mergeFlags } from './kept-flags.js';
import { findPlanPaths } from './plan-files.js';

const OLDEST_GIT = [2, 38] as const;

export interface Preflight extends StoredSettings {
  backend: ClientBackend;
  repository: Repository;
  folder: string;
  /** As it is in the checkout, with an absolute path. */
  plan: Plan;
  planPaths: PlanPaths;
  branch: string;
  notices: string[];
  /** The last run of this plan's file, and that same run if it is still open for this plan. */
  lastRun?: StoredRun;
  unfinishedRun?: StoredRun;
}

export interface StartRequest {
  cwd: string;
  plan?: string;
  flags: RawSettings;
  fleet: boolean;
}

export async function openRepository(cwd: string): Promise<Repository> {
  const root = requireRepositoryRoot(cwd);
  if (isWithin(root, homePath()))
    throw new UsageError(
      `${homePath()} lies inside the repository, where lanes cannot. Set RALPH_HOME to a folder outside it.`,
    );
  const repository = await Repository.open(root).catch((error: unknown) => {
    throw new UsageError(`The repository cannot be opened. ${messageOf(error)}`);
  });
  const [major = 0, minor = 0] = (await repository.git.run(['version'])).match(/\d+/g)?.map(Number) ?? [];
  if (major < OLDEST_GIT[0] || (major === OLDEST_GIT[0] && minor < OLDEST_GIT[1])) {
    throw new UsageError(`git ${major}.${minor} is too old. Install ${OLDEST_GIT.join('.')} or later.`);
  }
  return repository;
}

/** A path that leads nowhere is left for the plan's reader to refuse. */
function findRealPlanPath(cwd: string, given?: string): string {
  const path = findPlan(cwd, given);
  return existsSync(path) ? realpathSync(path) : path;
}

/** The runs of the plan that a request names, newest first. */
export function findRunsOfPlan(root: string, { cwd, plan }: StartRequest): StoredRun[] {
  const path = findRealPlanPath(cwd, plan);
  return StoredRun.all().filter(
    ({ manifest }) => manifest.root === root && resolve(root, manifest.planPaths.plan) === path,
  );
}

export async function runPreflight(repository: Repository, request: StartRequest): Promise<Preflight> {
  const { root } = repository;
  const cwd = realpathSync(request.cwd);
  const operation = unfinishedOperation(repository.gitDir);
  if (operation) throw new UsageError(`A ${operation} is in progress. Finish it, or run \`git ${operation} --abort\`.`);

  const fromFiles = readSettingsFiles([cwd, root]);
  const current = await loadPlan(findRealPlanPath(cwd, request.plan));
  const named = withFlags(fromFiles, mergeFlags({}, request.flags)).branch;
  const { branch, notice } = await chooseBranch(repository, current, named);

  const runs = findRunsOfPlan(root, request);
  const latest = runs.find(({ manifest }) =>
    named
      ? manifest.branch === named
      : manifest.planBranch === current.branchName && manifest.reading.tag === current.reading.tag,
  );
  const unfinishedRun = latest && (await isOpen(repository, latest)) ? latest : undefined;
  // An open run goes on reading the plan by the rules that it began with.
  const plan = unfinishedRun ? await loadPlan(current.path, diskFiles, unfinishedRun.manifest.reading) : current;
  const backend = await loadBackend(unfinishedRun?.manifest ?? request);
  if (unfinishedRun && request.fleet && !backend.isShared)
    throw new UsageError(`Run ${unfinishedRun.id} of this plan is open on this machine. Finish it, or give --branch.`);

  const flags = mergeFlags(unfinishedRun?.readSettings().flags ?? {}, request.flags);
  const files = { ...backend.defaultSettings, ...fromFiles };
  const settings = withFlags(files, flags);
  const planPaths = await findPlanPaths(
    repository,
    cwd,
    plan,
    settings,
    (await backend.findTool(settings)) ?? settings.tool,
  );
  const notices = [...(notice ? [notice] : []), ...describeKeptLimits(flags, request.flags)];
  return {
    backend,
    repository,
    folder: relative(root, cwd),
    plan,
    planPaths,
    branch: unfinishedRun?.manifest.branch ?? branch,
    notices,
    files,
    flags,
    settings,
    lastRun: runs[0],
    unfinishedRun,
  };
}

/** A run is over once it is complete and the branch has caught up, or once the user has deleted its branch. */
async function isOpen(repository: Repository, run: StoredRun): Promise<boolean> {
  const { ending, lagging } = run.journal.state;
  // A plan that lies where the run's was archived from is another plan.
  if (findArchiveCommit(run.journal.state)) return false;
  if (ending && !(await repository.resolve(`refs/heads/${run.manifest.branch}`))) return false;
  return ending?.kind !== 'complete' || Boolean(lagging ?? ending.trouble);
}
