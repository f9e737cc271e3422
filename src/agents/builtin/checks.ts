// Which checks bind a task. The model can edit the files that they are found in.
import { join, relative } from 'node:path';
import { filesOnDisk, resolveChecks, type Check } from '../../workspace/checks/resolve.js';
import type { Conversation } from './conversation.js';
import type { Workspace } from './guardrails/paths.js';
import { findProject } from './list-files.js';
import type { SessionSetup } from './setup.js';
import type { SessionCheck } from './types.js';

interface TaskChecks {
  /** What to record when a task opens. Undefined where the checks are named. */
  toRecord(): Promise<SessionCheck[] | undefined>;
  inForce(): Promise<SessionCheck[]>;
  /** Those that the project had when the task opened, and has no longer. */
  vanished(): Promise<SessionCheck[]>;
}

/** The checks that are `named`, or else found, with their folders relative to the workspace. */
export async function findWorkspaceChecks(workspace: Workspace, named?: string[]): Promise<Check[]> {
  const { root, cwd } = await findProject(workspace);
  const checks = await resolveChecks(filesOnDisk(root), relative(root, cwd), named);
  return checks.map((check) => ({ ...check, folder: relative(workspace.root, join(root, check.folder)) }));
}

export function createTaskChecks(
  { workspace, settings, checks: fromLoop }: SessionSetup,
  conversation: Conversation,
): TaskChecks {
  const named = settings.checks;

  async function isStillGiven({ command, folder }: SessionCheck): Promise<boolean> {
    const given = await findWorkspaceChecks({ ...workspace, cwd: join(workspace.root, folder) });
    return given.some((check) => check.command === command && check.folder === folder);
  }

  async function listVanished(checks: SessionCheck[]): Promise<SessionCheck[]> {
    const isGiven = await Promise.all(checks.map(isStillGiven));
    return checks.filter((_, index) => !isGiven[index]);
  }

  const recorded = (): SessionCheck[] => ((fromLoop ?? named) ? [] : (conversation.state.checks ?? []));
  return {
    toRecord: async () =>
      (fromLoop ?? named)
        ? undefined
        : (await findWorkspaceChecks(workspace)).map(({ command, folder }) => ({ command, folder })),
    async inForce() {
      if (fromLoop) {
        // Whether the task had the right to remove a check is for the loop's second opinion.
        const gone = await listVanished(fromLoop.filter(({ found }) => found));
        return fromLoop.filter((check) => !gone.includes(check));
      }
      // A new manifest in a nearer folder must not hide the checks above it.
      const checks = [...recorded(), ...(await findWorkspaceChecks(workspace, named))];
      return [...new Map(checks.map((check) => [`${check.folder}\0${check.command}`, check])).values()];
    },
    vanished: () => listVanished(recorded()),
  };
}
