import { StoredRun } from './store.js';

/** The branch of the latest `sync` or `merge`, which `--base` may have named, or else the one that the run began from. */
export function findBaseBranch(run: StoredRun): string | undefined {
  const { mergeRequest, merged, merges } = run.journal.state;
  return (mergeRequest ?? merged ?? merges.at(-1))?.branch ?? run.manifest.forkedFrom ?? findEarlierBase(run);
}

/** A run that began on its own branch has the base of the earlier run that made that branch. */
const findEarlierBase = ({ manifest: { root, branch } }: StoredRun): string | undefined =>
  StoredRun.all().find(({ manifest }) => manifest.root === root && manifest.branch === branch && manifest.forkedFrom)
    ?.manifest.forkedFrom;
