import type { FileTree } from '../file-tree.js';

export interface TamperFinding {
  kind: 'tests' | 'checks';
  detail: string;
  /** The files whose changes a reviewer needs in order to judge it. */
  paths: string[];
}

export interface TaskChange<Files = FileTree> {
  /** What the task started from. Every test and check there is guarded, whichever task added it. */
  before: Files;
  after: Files;
  /** The paths that differ between `before` and `after`. A move counts as both of its paths. */
  changed: string[];
  folder: string;
  namedChecks: string[];
}
