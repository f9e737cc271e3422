import { listSome } from '../../lib/lists.js';
import type { Merge, ReviewFlag } from '../../run/event-parts.js';
import { rebaseChange } from '../../workspace/git/rebase-change.js';
import type { Repository } from '../../workspace/git/repository.js';
import type { Snapshot } from '../../workspace/lanes/snapshot.js';

/** What an agent changed after git had merged. The base branch's own changes are not the agent's to answer for. */
export async function findOwnChanges(
  repository: Repository,
  { byGit, branch }: Merge,
  { base, commit, changed: unlikeTip }: Snapshot,
): Promise<{ before: string; changed: string[]; flags: ReviewFlag[] }> {
  const { files: before } = await rebaseChange(repository, byGit, base);
  const changed = await repository.changedPaths(before, commit);
  const undone = [];
  for (const path of changed.filter((each) => !unlikeTip.includes(each)))
    if (!/^<{7} /m.test(String(await repository.files(before).read(path)))) undone.push(path);
  const detail = `the changes of ${branch} were undone in ${listSome(undone)}`;
  return { before, changed, flags: undone.length ? [{ kind: 'conflict', detail }] : [] };
}
