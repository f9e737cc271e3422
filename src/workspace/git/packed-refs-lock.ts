// To delete a ref, git locks `packed-refs`, which all of a repository's refs share. A kill at that moment leaves the
// lock, and then neither the run nor the user can delete a branch.
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Git takes the lock within this time of being asked, and has long let go of it after as much again. */
const MOMENT_MS = 5000;

/** Marks the time of the deletion, by which a lock that it left is later told from somebody else's. */
export async function deleteWithoutStaleLock(commonDir: string, deleteRefs: () => Promise<void>): Promise<void> {
  const [mark, lock] = [join(commonDir, 'ralph-deleting-refs'), join(commonDir, 'packed-refs.lock')];
  const [begunAt, lockedAt] = [modifiedAt(mark), modifiedAt(lock)];
  const isOurs = lockedAt >= begunAt && lockedAt < begunAt + MOMENT_MS;
  if (isOurs && Date.now() > lockedAt + MOMENT_MS) {
    for (const path of [lock, join(commonDir, 'packed-refs.new')]) rmSync(path, { force: true });
  }
  if (!existsSync(lock)) writeFileSync(mark, '');
  await deleteRefs();
  rmSync(mark, { force: true });
}

const modifiedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? NaN;
