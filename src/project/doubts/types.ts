import type { Tree } from '../tree.js';

export interface Doubt {
  kind: 'tests' | 'checks';
  detail: string;
}

export interface Change<Files = Tree> {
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
