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
  if ((await remote.git.try(['rev-list', '-1', ref, `^${copy}`, `^${mirror.branchRef}`, '--'])).stdout)
    throw new UsageError(`The workers cannot see your latest commits on ${base}. Push it first.`);
  return [copy, mirror.branchRef];
}

/** Brings this clone's branch up to what the fleet landed, and its base up to what its `merge` did. If git refuses, says why and what to do. */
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
    if (refusal !== undefined)
      return `Your own ${branch} could not follow the run: ${oneLine(refusal, 400)} Clear that, then run \`git pull origin ${branch}\` on it.`;
    const { merged } = run.journal.state;
    if (merged?.commit !== tip || !hasAskedForMerge(run)) return undefined;

    const base = merged.branch;
    const baseRefusal = (await repository.isAncestor(tip, `refs/heads/${base}`)) ? undefined : await advance(base);
    if (baseRefusal !== undefined)
      return `The merge passed, but git cannot move ${base}: ${oneLine(baseRefusal, 400)} Clear that. Run \`ralph-temporal merge\` again.`;
    if (current === branch) await checkout.switchTo(base);
    return undefined;
  } finally {
    repository.close();
  }
}

/** A clone that only watches somebody else's merge keeps its base as it is. */
const hasAskedForMerge = ({ journal }: StoredRun): boolean =>
  journal.entries.some(
    ({ from, events }) => !from && events.some((event) => event.type === 'merge-requested' && event.finishes),
  );
