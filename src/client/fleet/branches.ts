// A fleet works on the branches that origin has. These relate them to this clone's own.
import { UsageError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import type { StoredRun } from '../../run/store.js';
import { Repository } from '../../workspace/git/repository.js';
import { Checkout } from '../../workspace/git/user-checkout.js';
import { getJournalSync } from './remote-runs.js';

export async function locateBranches(run: StoredRun, base: string): Promise<[base: string, branch: string]> {
  const { remote, mirror } = await getJournalSync(run);
  const [ref, copy] = [`refs/heads/${base}`, `refs/ralph-origin/${run.id}/base`];
  if (!(await remote.listRefs(ref)).has(ref))
    throw new UsageError(`origin has no branch "${oneLine(base)}". Push it, or name another with --base.`);
  await remote.fetch(`+${ref}:${copy}`);
  if ((await remote.git.try(['rev-list', '-1', ref, `^${copy}`, '--'])).stdout)
    throw new UsageError(`The workers cannot see your latest commits on ${base}. Push it first.`);
  return [copy, mirror.branchRef];
}

/** Brings this clone's branch up to what the fleet landed, and its base up to what `merge` did. Gives git's reason if it refuses. */
export async function advanceOwnBranches(run: StoredRun): Promise<string | undefined> {
  const { root, branch, planPaths } = run.manifest;
  const repository = await Repository.open(root);
  try {
    const checkout = new Checkout(repository);
    const tip = await repository.resolve(run.ref('tip'));
    if (!tip) return undefined;
    const { branch: current } = await checkout.state(planPaths.autoCommitted);
    const advance = (name: string): Promise<string | undefined> =>
      name === current ? checkout.fastForward(name, tip, []) : checkout.advance(name, tip);
    const refusal = await advance(branch);
    const { merged } = run.journal.state;
    if (refusal !== undefined || merged?.commit !== tip) return refusal;

    // The merge is on origin, so a base here that cannot follow it is one for `git pull`.
    const hasFollowed =
      (await repository.isAncestor(tip, `refs/heads/${merged.branch}`)) || !(await advance(merged.branch));
    if (hasFollowed && current === branch) await checkout.switchTo(merged.branch);
    return undefined;
  } finally {
    repository.close();
  }
}
