import { join, relative } from 'node:path';
import { Git } from '../../workspace/git/git.js';
import { listFolderAndParents } from '../../workspace/path-rules.js';
import { drawTreeWithin } from './draw-tree.js';
import type { Workspace } from './guardrails/paths.js';
import { findProject, isInRepository } from './list-files.js';
import { filesUnder, textIfReadable } from './tools/text-file.js';
import { cap, type Caps } from './truncate.js';

const TREE_LINES = 200;
const STATUS = { lines: 50, bytes: 4000 };

/** What the first prompt tells of the project. */
export async function describeProject(workspace: Workspace, caps: Caps): Promise<string> {
  const [files, status] = await Promise.all([filesUnder(workspace, '.'), readGitStatus(workspace.cwd)]);
  const project = await findProject(workspace);
  const instructions = listFolderAndParents(relative(project.root, workspace.cwd))
    .toReversed()
    .flatMap((folder) => {
      // Through the guard, because a cloned repository's AGENTS.md may be a link to any file.
      const path = relative(workspace.cwd, join(project.root, folder, 'AGENTS.md'));
      const text = textIfReadable(project, path);
      return text ? `# ${path}\n\n${cap(text, caps)}` : [];
    });
  const tree = cap(drawTreeWithin(files, TREE_LINES), { lines: TREE_LINES, bytes: caps.bytes / 2 });
  return [`# Files\n\n${tree}`, `# Git status\n\n${cap(status, STATUS)}`, ...instructions, '# From the user'].join(
    '\n\n',
  );
}

async function readGitStatus(folder: string): Promise<string> {
  if (!(await isInRepository(folder))) return 'This folder is not in a git repository.';
  return (await new Git(folder).try(['-c', 'color.status=never', 'status', '--short', '--branch', '.'])).stdout;
}
