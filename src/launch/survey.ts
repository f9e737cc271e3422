// Everything that `start` finds out, and refuses, before it changes anything.
import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { assertUsable, chooseAgent } from '../agents/index.js';
import { assertCanOpenPullRequest } from '../announce/pull-request.js';
import { homePath } from '../config/home.js';
import type { RawSettings, Settings } from '../config/schema.js';
import { readSettingsFiles, withFlags } from '../config/settings.js';
import { FLEET_DEFAULTS } from '../fleet/remote.js';
import { findPlan } from '../plan/find.js';
import { loadPlan } from '../plan/load.js';
import type { Plan } from '../plan/types.js';
import { isWithin } from '../project/paths.js';
import { unfinishedOperation } from '../repo/operations.js';
import { Repository } from '../repo/repository.js';
import { StoredRun, type Papers, type StoredSettings } from '../run/store.js';
import { messageOf, UsageError } from '../support/errors.js';
import { firstChoice } from '../steps/standing.js';
import { chooseBranch } from './branch.js';
import { findPapers } from './papers.js';

const OLDEST_GIT = [2, 38] as const;

export interface Survey extends StoredSettings {
  repository: Repository;
  folder: string;
  /** As it is in the checkout, with an absolute path. */
  plan: Plan;
  papers: Papers;
  branch: string;
  notices: string[];
  /** The last run of this plan's file, and that same run if it is still open for this plan. */
  lastRun?: StoredRun;
  openRun?: StoredRun;
}

export interface Request {
  cwd: string;
  plan?: string;
  flags: RawSettings;
  fleet: boolean;
}

export async function openRepository(root: string | undefined): Promise<Repository> {
  if (!root) throw new UsageError('This folder is in no git repository. Run `git init` first.');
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
function planPath(cwd: string, given?: string): string {
  const path = findPlan(cwd, given);
  return existsSync(path) ? realpathSync(path) : path;
}

/** The runs of the plan that a request names, newest first. */
export function runsOfPlan(root: string, { cwd, plan }: Request): StoredRun[] {
  const path = planPath(cwd, plan);
  return StoredRun.all().filter(
    ({ manifest }) => manifest.root === root && resolve(root, manifest.papers.plan) === path,
  );
}

export async function survey(repository: Repository, request: Request): Promise<Survey> {
  const { root } = repository;
  const cwd = realpathSync(request.cwd);
  const operation = unfinishedOperation(repository.gitDir);
  if (operation) throw new UsageError(`A ${operation} is in progress. Finish it, or run \`git ${operation} --abort\`.`);

  const written = readSettingsFiles([cwd, root]);
  const plan = await loadPlan(planPath(cwd, request.plan));
  const named = withFlags(written, request.flags).branch;
  const { branch, notice } = await chooseBranch(repository, plan, named);

  const runs = runsOfPlan(root, request);
  const latest = runs.find(({ manifest }) =>
    named ? manifest.branch === named : manifest.planBranch === plan.branchName,
  );
  const openRun = latest && (await isOpen(repository, latest)) ? latest : undefined;
  if (openRun && request.fleet && !openRun.manifest.fleet)
    throw new UsageError(`Run ${openRun.id} of this plan is open on this machine. Finish it, or give --branch.`);

  const flags = openRun ? keepAgentAndChecks(openRun.readSettings().flags, request.flags) : request.flags;
  const isFleet = openRun?.manifest.fleet ?? request.fleet;
  const files = { ...(isFleet && FLEET_DEFAULTS), ...written };
  const settings = withFlags(files, flags);
  const papers = await findPapers(
    repository,
    cwd,
    plan,
    settings,
    isFleet ? settings.tool : chooseAgent(settings).tool,
  );
  const notices = notice ? [notice] : [];
  return {
    repository,
    folder: relative(root, cwd),
    plan,
    papers,
    branch: openRun?.manifest.branch ?? branch,
    notices,
    files,
    flags,
    settings,
    lastRun: runs[0],
    openRun,
  };
}

/** A run is over once it is complete and the branch has caught up, or once the user has deleted its branch. */
async function isOpen(repository: Repository, run: StoredRun): Promise<boolean> {
  const { ending, lagging } = run.journal.ledger;
  if (ending && !(await repository.resolve(`refs/heads/${run.manifest.branch}`))) return false;
  return ending?.kind !== 'complete' || Boolean(lagging ?? ending.trouble);
}

/** A `start` that carries on says what it wants anew, but leaving out the agent or the checks does not drop them. */
function keepAgentAndChecks(
  { tool, model, agent_cmd, checks, defaults, providers }: RawSettings,
  flags: RawSettings,
): RawSettings {
  const agent =
    flags.tool || flags.agent_cmd ? {} : { tool, agent_cmd, model: flags.model ?? model, defaults, providers };
  return { ...flags, ...agent, checks: flags.checks ?? checks };
}

/** Refuses what would fail in the night. */
export async function assertRunnable(root: string, settings: Settings, branch?: string): Promise<void> {
  for (const step of ['implement', 'second-opinion'] as const) assertUsable(firstChoice(settings, step), settings);
  for (const command of [settings.agent_cmd, settings.reviewer_cmd]) await assertFound(command);
  if (settings.fallback) assertUsable({ tool: settings.fallback }, settings);
  if (settings.pr) await assertCanOpenPullRequest(root, branch);
}

/** Only a plain first word can be looked up here. A relative path is one in the lane. */
async function assertFound(command = ''): Promise<void> {
  const [, program] = /^\s*([\w.-]+|\/[\w./-]+)(?:[ \t]+[^\s(]|\s*$)/.exec(command) ?? [];
  if (!program || !(await execa('sh', ['-c', 'command -v "$1"', 'sh', program], { reject: false })).failed) return;
  throw new UsageError(`The agent command cannot run: ${program} is not installed, or not on PATH.`);
}

export const settingsFolders = ({ manifest }: StoredRun): string[] => [
  join(manifest.root, manifest.folder),
  manifest.root,
];
