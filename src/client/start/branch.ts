import { UsageError } from '../../lib/errors.js';
import { oneLine, slug } from '../../lib/text.js';
import { loadPlan } from '../../plan/load.js';
import type { Plan } from '../../plan/types.js';
import type { PlanPaths } from '../../run/manifest.js';
import { getRunFile } from '../../run/run-file.js';
import type { Repository } from '../../workspace/git/repository.js';
import type { CheckoutState } from '../../workspace/git/user-checkout.js';
import { isWithin } from '../../workspace/path-rules.js';

/** Gives the run's branch, with a word for the user if it is not the one that the plan names. */
export async function chooseBranch(
  repository: Repository,
  plan: Plan,
  named?: string,
): Promise<{ branch: string; notice?: string }> {
  const ours = `ralph/${slug(plan.name) || 'plan'}`;
  const branch = named ?? plan.branchName ?? ours;
  const isValid =
    !/^-|^(HEAD|@)$|\0/.test(branch) && (await repository.git.try(['check-ref-format', `refs/heads/${branch}`])).ok;
  if (!isValid)
    throw new UsageError(
      `"${oneLine(branch, 80)}" is not a valid branch name. Mend branchName in the plan, or give --branch.`,
    );
  if (named || branch.startsWith('ralph/') || !(await isDefaultBranch(repository, branch))) return { branch };
  return {
    branch: ours,
    notice: `The plan names the default branch, so the run uses ${ours}. To work on it, give --branch ${branch}.`,
  };
}

async function isDefaultBranch(repository: Repository, branch: string): Promise<boolean> {
  const remote = await repository.git.try(['symbolic-ref', '-q', '--short', 'refs/remotes/origin/HEAD']);
  return [
    'main',
    'master',
    repository.config.get('init.defaultbranch'),
    remote.stdout.replace(/^origin\//, ''),
  ].includes(branch);
}

/** Switching to a branch that an earlier plan left behind would put that plan, all ticked, in place of this one. */
export async function assertBranchFits(
  repository: Repository,
  branch: string,
  plan: Plan,
  planPaths: PlanPaths,
  state: CheckoutState,
): Promise<void> {
  const head = await repository.resolve(`refs/heads/${branch}`);
  const pushed = head ? undefined : await repository.resolve(`refs/remotes/origin/${branch}`);
  if (pushed && !(await repository.isAncestor(pushed, 'HEAD'))) {
    throw new UsageError(
      `origin/${branch} has work that this checkout lacks. Run \`git switch ${branch}\` to carry it on, or give --branch with a new name.`,
    );
  }
  if (!head || state.branch === branch || state.dirty.some((path) => isWithin(planPaths.plan, path))) return;
  if (state.head && (await repository.isAncestor(head, state.head))) return;
  const files = getRunFile(planPaths.plan).filesAt(repository, head);
  const theirs = await loadPlan(planPaths.plan, files, plan.reading).catch(() => undefined);
  const known = new Set(theirs?.tasks.map(({ key, wording }) => key + wording));
  if (plan.tasks.every(({ key, wording, done }) => done || known.has(key + wording))) return;
  throw new UsageError(
    `The branch ${branch} exists, and holds another plan than this one. Switch to it, or give --branch with a new name.`,
  );
}
