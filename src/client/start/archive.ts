import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readIfThere } from '../../lib/files.js';
import { digest, slug } from '../../lib/text.js';
import { loadPlan } from '../../plan/load.js';
import type { Plan } from '../../plan/types.js';
import type { PlanPaths } from '../../run/manifest.js';
import { findArchiveCommit } from '../../run/merges.js';
import type { StoredRun } from '../../run/store.js';
import type { Repository } from '../../workspace/git/repository.js';

const VERSIONS_SEARCHED = 20;

/** A copy of the plan that a run keeps when git does not, for the archive of the run after it. */
export const PLAN_COPY = 'plan.copy';

interface LastPlan {
  branch: string;
  plan?: Buffer;
  progress?: Buffer;
}

/**
 * When the plan names another branch than it did, moves the last plan and its progress to `archive/DATE-NAME/`,
 * as ralph.sh does. Gives that folder.
 */
export async function archiveLastPlan(
  repository: Repository,
  plan: Plan,
  planPaths: PlanPaths,
  lastRun?: StoredRun,
): Promise<string | undefined> {
  const progressPath = resolve(repository.root, planPaths.progress);
  const marker = join(dirname(progressPath), '.last-branch');
  const last = plan.branchName ? await findLastPlan(repository, planPaths, marker, lastRun) : undefined;
  if (!last || last.branch === plan.branchName) return undefined;

  const progress = readIfThere(progressPath) ?? last.progress;
  let folder = join(
    dirname(progressPath),
    'archive',
    `${new Date().toLocaleDateString('sv')}-${slug(last.branch.replace(/^ralph\//, ''))}`,
  );
  const earlier = readIfThere(join(folder, 'progress.txt'));
  if (earlier && progress && !earlier.equals(progress)) folder += `-${digest(progress, 4)}`;
  mkdirSync(folder, { recursive: true });
  if (last.plan) writeFileSync(join(folder, basename(planPaths.plan)), last.plan);
  if (progress) writeFileSync(join(folder, 'progress.txt'), progress);
  rmSync(progressPath, { force: true });
  if (existsSync(marker)) writeFileSync(marker, `${plan.branchName}\n`);
  return folder;
}

async function findLastPlan(
  repository: Repository,
  planPaths: PlanPaths,
  marker: string,
  lastRun?: StoredRun,
): Promise<LastPlan | undefined> {
  // A run on a branch that the user has left says nothing about the progress file that is here.
  const isBehindUs = lastRun && (await repository.isAncestor(lastRun.ref('tip'), 'HEAD'));
  if (isBehindUs && findArchiveCommit(lastRun.journal.state)) return undefined;
  const copy = lastRun && readIfThere(lastRun.path(PLAN_COPY));
  if (lastRun?.manifest.planBranch && (isBehindUs || copy)) {
    const files = repository.files(lastRun.ref('tip'));
    const plan = copy ?? (await files.read(planPaths.plan));
    return { branch: lastRun.manifest.planBranch, plan, progress: await files.read(planPaths.progress) };
  }
  const marked = readIfThere(marker)?.toString().trim();
  const log = await repository.git.try([
    'rev-list',
    `-${marked ? VERSIONS_SEARCHED : 1}`,
    'HEAD',
    '--',
    planPaths.plan,
  ]);
  for (const commit of log.stdout.split('\n').filter(Boolean)) {
    const version = await loadPlan(planPaths.plan, repository.files(commit)).catch(() => undefined);
    if (version?.branchName && version.branchName === (marked ?? version.branchName))
      return { branch: version.branchName, plan: version.records.get(version.path) };
  }
  return marked ? { branch: marked } : undefined;
}
