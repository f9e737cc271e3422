import { existsSync } from 'node:fs';
import { join } from 'node:path';

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** The git operation that was begun in that git directory and not ended. */
export const unfinishedOperation = (gitDir: string): string | undefined =>
  Object.entries(OPERATIONS).find(([name]) => existsSync(join(gitDir, name)))?.[1];
