// What the sandbox's policy means for a process in a lane.
import { dirname } from 'node:path';
import { readIfThere } from '../lib/files.js';
import type { JobSpec } from '../lib/process/types.js';
import { chooseSandboxBackend, describeSandboxBackend } from '../lib/sandbox/choose.js';
import { withGitSignIn } from '../lib/sandbox/git-sign-in.js';
import { buildPolicy, type PolicyRequest } from '../lib/sandbox/policy.js';
import { explainRefusal } from '../lib/sandbox/refusals.js';
import type { Sandbox } from '../lib/sandbox/types.js';
import type { Repository } from '../workspace/git/repository.js';
import type { Lane } from '../workspace/lanes/lane.js';
import type { Needs } from './services.js';

export type ConfinementNeeds = Needs<'recorder' | 'readSettings' | 'repository'>;

/** A helper may open a window that nobody is there to answer. */
const PASSWORD_TIMEOUT_MS = 30_000;

interface Additions extends Partial<Pick<PolicyRequest, 'write' | 'read' | 'agents'>> {
  isReadOnly?: boolean;
}

/** Undefined where the user does without a sandbox. */
export async function sandboxFor(
  { recorder, readSettings, repository }: ConfinementNeeds,
  lane: Lane,
  { isReadOnly, write = [], read = [], agents }: Additions = {},
): Promise<Sandbox | undefined> {
  const { sandbox: settings } = readSettings();
  const backend = await chooseSandboxBackend(settings);
  recorder.noticeOnce(describeSandboxBackend(backend));
  if (!backend) return undefined;
  const policy = buildPolicy({
    workspace: lane.root,
    owner: dirname(lane.home),
    write: isReadOnly ? write : [lane.root, ...write],
    // The rehearsal puts links beside the lane.
    read: [dirname(lane.root), ...read],
    protect: [repository.root, repository.commonDir],
    // The lanes of every run share this folder.
    hide: [dirname(dirname(lane.home)), ...listGitCredentials(repository)],
    agents,
    widened: settings,
  });
  return { backend, policy };
}

/** Runs the set-up with the environment in which git can fetch a private dependency. */
export async function withPrivateDependencies<T>(
  { readSettings, repository }: ConfinementNeeds,
  setUp: (env: JobSpec['env']) => Promise<T>,
): Promise<T> {
  if (!(await chooseSandboxBackend(readSettings().sandbox))) return setUp({});
  const git = repository.git.with({ timeoutMs: PASSWORD_TIMEOUT_MS });
  return withGitSignIn((request) => git.run(['credential', 'fill'], request), setUp);
}

/** A clone keeps a token that was part of its URL, and CI leaves one as a header. */
function listGitCredentials({ config, commonDir }: Repository): string[] {
  const hasToken = [...config].some(([key, value]) => key.endsWith('.extraheader') || /^https?:\/\/[^/]*@/.test(value));
  return hasToken ? [`${commonDir}/config`] : [];
}

/** A sentence about a path that an ended job was refused, with the setting that opens it. */
export const findRefusal = ({ sandbox, log }: Pick<JobSpec, 'sandbox' | 'log'>): string | undefined =>
  sandbox && explainRefusal(sandbox, readIfThere(log)?.toString() ?? '');

/** Tells the user of a path that an ended job was refused. */
export function reportRefusal({ recorder }: Needs<'recorder'>, job: JobSpec): void {
  const advice = findRefusal(job);
  if (advice) recorder.noticeOnce(advice);
}
