import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { findSecret } from '../../lib/secrets/discover.js';
import type { Plan } from '../../plan/types.js';
import type { AttemptFailure } from '../../run/event-parts.js';
import { fetchFromLane } from '../../workspace/lanes/agent-git.js';
import { isNeverCommitted, type Lane } from '../../workspace/lanes/lane.js';
import { isSecretPath } from '../../workspace/path-rules.js';
import {
  describeFailure,
  hasPassed,
  prepareLane,
  runInLane,
  type LaneCommand,
  type LaneCommandNeeds,
  type Preparation,
} from '../lane-commands.js';
import type { Needs } from '../services.js';
import { protectedPaths } from './protected-paths.js';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

export type HookNeeds = LaneCommandNeeds & Needs<'repository' | 'plans'>;

interface HookInput extends Preparation {
  message: string;
  ticked: Plan;
}

export function hasCommitHooks({ root, setup }: Lane): boolean {
  const folder = setup?.hooksPath;
  return folder !== undefined && COMMIT_HOOKS.some((hook) => existsSync(resolve(root, folder, hook)));
}

/** A plain `git commit` in the lane, as a person would make it. Gives the commit as the hooks left it. */
export async function commitWithHooks(
  run: HookNeeds,
  lane: Lane,
  input: HookInput,
  signal: AbortSignal,
): Promise<string | AttemptFailure> {
  const { head, log, message } = input;
  const setupFailure = await prepareLane(run, lane, input, signal);
  if (setupFailure) return setupFailure;
  const argv: LaneCommand['argv'] = ['git', 'commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'];
  const result = await runInLane(
    run,
    lane,
    { argv, cwd: lane.root, input: message, log, timeoutMs: run.readSettings().check_timeout },
    signal,
  );
  if (!hasPassed(result)) return describeFailure('hook', "The repository's commit hook", log, result);

  const [commit = '', ...parents] = (
    await run.repository.git.with({}, lane.root).run(['rev-parse', 'HEAD', 'HEAD^@'])
  ).split('\n');
  await fetchFromLane(run.repository, lane, [commit]);
  const violation = String(parents) === head ? await findViolation(run, lane, commit, input) : 'the history';
  return violation ? { cause: 'hook', log, message: `A commit hook changed ${violation}.` } : commit;
}

/** A hook may format any file, the plan too. It may not tick, nor bring in what the snapshot kept out. */
async function findViolation(
  run: HookNeeds,
  lane: Lane,
  commit: string,
  { files, ticked }: HookInput,
): Promise<string | undefined> {
  const { repository } = run;
  if (!(await run.plans.hasTicks(commit, ticked))) return "the plan's ticks";

  const isProtected = protectedPaths(run.readSettings().protect, run.stored.manifest.folder);
  const secretsIn = async (tree: string, path: string): Promise<number> =>
    findSecret(String(await repository.files(tree).read(path)), run.redactor.certainValues).length;
  for (const path of await repository.changedPaths(files, commit)) {
    const isNew = !(await repository.resolve(`${files}:${path}`));
    const isForeign = isNew && (isSecretPath(path) || isNeverCommitted(path, lane.setup?.copied ?? []));
    if (isForeign || isProtected(path) || (await secretsIn(commit, path)) > (await secretsIn(files, path)))
      return `${path}, which may not be committed so`;
  }
  return undefined;
}
