import type { FileTree } from '../file-tree.js';

export interface Check {
  /** Tells it from every other check of the project. It may hold a secret, as `command` may. */
  name: string;
  command: string;
  /** Where it runs, relative to the repository's root. */
  folder: string;
  /** A check that the user gave is `named`. The rest were found. */
  kind: 'named' | 'test' | 'lint' | 'types' | 'build';
  /** The commands that it comes down to, in order, once package scripts and make targets are followed. */
  steps: string[];
  /** The name of another check that runs all of this one. If that passes, so has this. */
  partOf?: string;
  /** Where it gives up at a workspace's first red package: a command that does the same, but goes on to the others. */
  inEveryPackage?: string;
}

export type ProposedCheck = Pick<Check, 'command' | 'kind' | 'inEveryPackage'>;

/** Proposes the checks of one kind of project. `names` are those in `folder`. */
export type Finder = (tree: FileTree, folder: string, names: string[]) => Promise<ProposedCheck[]>;
