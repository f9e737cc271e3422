// The plan, the progress file and the prompt can each be held by git, or kept in place: outside the repository, or
// ignored by it. This is the one module that tells the two apart.
import { writeFileSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readIfThere } from '../lib/files.js';
import { diskFiles } from '../plan/load.js';
import type { PlanFiles } from '../plan/types.js';
import type { Repository } from '../workspace/git/repository.js';

type Edit = (content: Buffer | undefined) => Buffer;

/** The root of an agent's lane, and the folder for what its prompt points at. */
interface AgentFolders {
  root: string;
  notes: string;
}

export interface RunFile {
  /** From the repository's root. Undefined where no commit can have the file. */
  pathInGit?: string;
  /** Where to read the file as it stands for a commit. */
  filesAt(repository: Repository, commit: string): PlanFiles;
  /** Gives the path at which an agent can read it. What the agent writes there changes nothing of the user's. */
  showToAgent(folders: AgentFolders): string;
  /** Where the agent's version of it is. */
  findAgentCopy(folders: AgentFolders): { folder: string; path: string };
  /** The files that a commit on `onto` needs for the edit. Whatever a commit cannot hold is left to `editInPlace`. */
  editInCommit(onto: PlanFiles, edit: Edit): Promise<[string, Buffer][]>;
  editInPlace(edit: Edit): Promise<void>;
}

/** Takes a path as `PlanPaths` has it. */
export const getRunFile = (path: string): RunFile => (isAbsolute(path) ? keptInPlace(path) : heldByGit(path));

/** Those of the paths that a git command can be given. */
export const listGitPaths = (paths: string[]): string[] => paths.flatMap((path) => getRunFile(path).pathInGit ?? []);

const heldByGit = (path: string): RunFile => ({
  pathInGit: path,
  filesAt: (repository, commit) => repository.files(commit),
  showToAgent: ({ root }) => join(root, path),
  findAgentCopy: ({ root }) => ({ folder: root, path }),
  editInCommit: async (onto, edit) => [[path, edit(await onto.read(path))]],
  editInPlace: async () => undefined,
});

const keptInPlace = (path: string): RunFile => ({
  filesAt: () => diskFiles,
  showToAgent({ notes }) {
    const copy = join(notes, basename(path));
    writeFileSync(copy, readIfThere(path) ?? '');
    return copy;
  },
  findAgentCopy: ({ notes }) => ({ folder: notes, path: basename(path) }),
  editInCommit: async () => [],
  editInPlace: (edit) => writeFileAtomic(path, edit(readIfThere(path))),
});
