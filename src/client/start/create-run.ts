import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UsageError } from '../../lib/errors.js';
import { findSecret } from '../../lib/secrets/redact.js';
import { Redactor } from '../../lib/secrets/redactor.js';
import { oneLine, slug } from '../../lib/text.js';
import { getRunFile, listGitPaths } from '../../run/run-file.js';
import { StoredRun } from '../../run/store.js';
import type { Git } from '../../workspace/git/git.js';
import { Checkout, type CheckoutState } from '../../workspace/git/user-checkout.js';
import { holdsCredentials, scannedContent, scannedText } from '../../workspace/lanes/secret-files.js';
import { envFiles, isDependencyPath, isEnvFile, isWithin } from '../../workspace/path-rules.js';
import { archiveLastPlan, PLAN_COPY } from './archive.js';
import { locateInRepo } from './plan-files.js';
import type { Preflight } from './preflight.js';

/** Uncommitted work that agents would not see. */
export function unseenWork({ planPaths }: Pick<Preflight, 'planPaths'>, { head, dirty }: CheckoutState): string[] {
  return head
    ? dirty.filter(
        (path) =>
          !isDependencyPath(path) && !isEnvFile(path) && !planPaths.autoCommitted.some((ours) => isWithin(ours, path)),
      )
    : [];
}

/** Switches the checkout to the run's branch and records a new run. A kill at any point leaves it safe to repeat. */
export async function createRun(preflight: Preflight, state: CheckoutState, fleetQueue?: string): Promise<StoredRun> {
  const { repository, plan, planPaths, branch, folder, notices } = preflight;
  const base = await enterBranch(preflight, state);
  const archive = await archiveLastPlan(repository, plan, planPaths, preflight.lastRun);
  const archived = archive ? [(await locateInRepo(repository, [archive]))(archive)] : [];
  if (archive) notices.push(`Archived the last plan and its progress in ${archived.join()}.`);

  const repositoryName = basename(repository.root);
  const names = new Set([slug(repositoryName, 20), slug(branch.replace(/^ralph\//, ''), 30)]);
  const id = [...names, randomBytes(3).toString('hex')].filter(Boolean).join('-');
  const run = new StoredRun({
    id,
    createdAt: Date.now(),
    workflowId: `ralph-${id}`,
    taskQueue: fleetQueue ?? `ralph-${id}`,
    name: oneLine(plan.name, 100),
    planBranch: plan.branchName,
    reading: plan.reading,
    root: repository.root,
    repositoryName,
    folder,
    branch,
    forkedFrom: state.branch === branch ? undefined : state.branch,
    base,
    planPaths: { ...planPaths, autoCommitted: [...planPaths.autoCommitted, ...listGitPaths(archived)] },
    fleet: Boolean(fleetQueue),
  });
  run.saveSettings({ files: preflight.files, flags: preflight.flags });
  const content = plan.records.get(plan.path);
  if (content && !getRunFile(planPaths.plan).pathInGit) writeFileSync(run.path(PLAN_COPY), content);
  run.save();
  return run;
}

/** Gives the run's base. */
export async function enterBranch(preflight: Preflight, state: CheckoutState): Promise<string> {
  const { repository, branch } = preflight;
  const checkout = new Checkout(repository);
  if (state.branch !== branch) {
    const old = await repository.resolve(`refs/heads/${branch}`);
    // A branch that was merged holds nothing of its own, and the run should begin where the user is.
    const isMerged = old && state.head && (await repository.isAncestor(old, state.head));
    const refusal =
      (isMerged && state.head ? await checkout.advance(branch, state.head) : undefined) ??
      (await checkout.switchTo(branch));
    if (refusal !== undefined)
      throw new UsageError(`git cannot switch to ${branch}: ${refusal}\nClear that, or give --branch with a new name.`);
  }
  const head = await repository.resolve('HEAD');
  if (head) return head;
  const first = await firstCommit(preflight);
  await checkout.beginAt(branch, first);
  return first;
}

/** All that is neither ignored nor secret. */
async function firstCommit({ repository, folder, notices }: Preflight): Promise<string> {
  const { root } = repository;
  const secrets = new Redactor(process.env, envFiles(root, folder)).certainValues;
  const tree = await repository.buildTree(undefined, async (git) => {
    const files = (await listUntrackedFiles(git)).filter((path) => !isDependencyPath(path));
    const secret = new Set(
      files.filter(
        (path) =>
          holdsCredentials(path, scannedContent(join(root, path))) ||
          findSecret(scannedText(join(root, path)), secrets).length,
      ),
    );
    if (secret.size) notices.push(`Left out of the first commit, as secret: ${[...secret].join(', ')}`);
    await git.run(['update-index', '--add', '-z', '--stdin'], files.filter((path) => !secret.has(path)).join('\0'));
  });
  return repository.commitTree(tree, undefined, 'chore: add the files that the run begins with', 'public');
}

/** Git lists a repository that a scaffolder left as its folder alone. */
async function listUntrackedFiles(git: Git): Promise<string[]> {
  const paths = await git.list(['ls-files', '-z', '--others', '--exclude-standard', '--exclude=node_modules']);
  const unfold = async (path: string): Promise<string[]> =>
    path.endsWith('/')
      ? (await listUntrackedFiles(git.with({}, join(git.cwd, path)))).map((file) => path + file)
      : [path];
  return (await Promise.all(paths.map(unfold))).flat();
}
