import { oneLine } from '../../lib/text.js';
import { findArchiveCommit } from '../../run/merges.js';
import type { MergeRequest } from '../../run/run-state.js';
import { Checkout } from '../../workspace/git/user-checkout.js';
import type { Needs } from '../services.js';

/**
 * For `merge`: fast-forwards the base branch to a tip that has passed its checks, and puts the checkout on it, so that
 * the next plan begins there. Gives the reason if the branch cannot move. Safe to repeat.
 * A fleet's worker only records the commit, and the clone that asked for the merge moves its own branch.
 */
export async function moveBaseBranch(
  { stored, repository, recorder, backend }: Needs<'stored' | 'repository' | 'recorder' | 'backend'>,
  tip: string,
  asked: MergeRequest | undefined,
): Promise<string | undefined> {
  const { mergeRequest } = stored.journal.refresh();
  if (!mergeRequest?.finishes) return undefined;
  // The request came during the last check, and nothing has been merged or archived for it.
  if (mergeRequest !== asked) return 'The run ended just as `ralph-temporal merge` was given. Run it again.';
  const { branch } = mergeRequest;
  const again = 'Run `ralph-temporal merge` again.';
  const archive = findArchiveCommit(recorder.state);
  if (archive && !(await repository.isAncestor(archive, tip)))
    return `${stored.manifest.branch} no longer holds the finished plan, so ${branch} stays as it is. To bring it back, run: git merge ${archive}`;
  const checkout = new Checkout(repository);
  const current = backend.hasCheckout && (await repository.git.try(['branch', '--show-current'])).stdout;

  if (!(await repository.isAncestor(tip, `refs/heads/${branch}`))) {
    if (!(await repository.isAncestor(`refs/heads/${branch}`, tip)))
      return `${branch} has gained commits while the merge was checked. ${again}`;
    // Git itself refuses anything but a fast-forward from the commit that the branch holds at that instant.
    const refusal = backend.hasCheckout
      ? await (current === branch ? checkout.fastForward(branch, tip, []) : checkout.advance(branch, tip))
      : undefined;
    if (refusal !== undefined)
      return `The merge passed, but git cannot move ${branch}: ${oneLine(refusal, 400)} Clear that. ${again}`;
  }
  const refusal = current === stored.manifest.branch ? await checkout.switchTo(branch) : undefined;
  if (refusal !== undefined) recorder.noticeOnce(`Your checkout stays on ${current}: ${oneLine(refusal, 400)}`);
  recorder.record({ type: 'merged', branch, commit: tip, ...(!backend.hasCheckout && { isLeftToClone: true }) });
  return undefined;
}
