import type { PlanFiles } from '../../plan/types.js';
import { FileTree } from '../file-tree.js';
import { discoverChecks } from './discover.js';
import { markSharedChecks } from './shared-commands.js';
import { listFolders, listSteps } from './trace.js';
import type { Check } from './types.js';

export { filesOnDisk } from './discover.js';
export type { Check };

export const toNamedCheck = async (tree: FileTree, command: string, folder: string): Promise<Check> => ({
  name: command,
  command,
  folder,
  kind: 'named',
  steps: await listSteps(tree, command, folder),
});

/**
 * The checks that the user named, or else those that the project's files give. `folder` is where the user works,
 * relative to the repository's root. The `extra` commands, such as a task's own, are added in either case.
 */
export async function resolveChecks(
  files: PlanFiles,
  folder: string,
  named: string[] | undefined,
  extra: string[] = [],
): Promise<Check[]> {
  const tree = new FileTree(files);
  const found = named ? [] : await discoverChecks(tree, folder);
  return markSharedChecks(tree, [
    ...found,
    ...(await Promise.all([...(named ?? []), ...extra].map((command) => toNamedCheck(tree, command, folder)))),
  ]);
}

/** The folders in which the checks run anything, and which therefore need their dependencies. */
export async function listCheckedFolders(files: PlanFiles, folder: string, named?: string[]): Promise<string[]> {
  const tree = new FileTree(files);
  const checks = await resolveChecks(files, folder, named);
  return (await Promise.all(checks.map((check) => listFolders(tree, check.command, check.folder)))).flat();
}
