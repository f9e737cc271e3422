import type { FileTree } from '../file-tree.js';

export interface Check {
  command: string;
  /** Where it runs, relative to the repository's root. */
  folder: string;
  kind: 'test' | 'lint' | 'types' | 'build';
  /** What the command really runs, so that a rewrite shows. */
  definition: string;
}

export type ProposedCheck = Pick<Check, 'command' | 'kind'>;

/** Proposes the checks of one kind of project. `names` are those in `folder`. */
export type Finder = (tree: FileTree, folder: string, names: string[]) => Promise<ProposedCheck[]>;
