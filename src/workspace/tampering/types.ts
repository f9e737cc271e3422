import type { FileTree } from '../file-tree.js';

export interface TamperFinding {
  kind: 'tests' | 'checks';
  detail: string;
}

export interface TaskChange<Files = FileTree> {
  /** The run's base. Only what existed there is guarded. */
  base: Files;
  /** What the task started from. */
  before: Files;
  after: Files;
  /** The paths that differ between `before` and `after`. A move counts as both of its paths. */
  changed: string[];
  folder: string;
  namedChecks: string[];
}
