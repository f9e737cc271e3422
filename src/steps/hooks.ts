import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plan } from '../plan/types.js';
import { findSecret } from '../process/secrets.js';
import { isSecretPath } from '../project/paths.js';
import { fetchFromLane } from '../repo/agent-git.js';
import { isLanesOwn, type Lane } from '../repo/lane.js';
import type { Failure } from '../run/events.js';
import { failureOf, hasPassed, prepareLane, runChore, type Chore, type Preparation } from './lane-jobs.js';
import type { OpenRun } from './open-run.js';
import { protectedPaths } from './protect.js';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

interface HookOrder extends Preparation {
  message: string;
  ticked: Plan;
}

export function hasCommitHooks({ root, furnishings }: Lane): boolean {
  const folder = furnishings?.hooksPath;
  return folder !== undefined && COMMIT_HOOKS.some((hook) => existsSync(resolve(root, folder, hook)));
}

/** A plain `git commit` in the lane, as a person would make it. Gives the commit as the hooks left it. */
export async function commitWithHooks(
  run: OpenRun,
  lane: Lane,
  order: HookOrder,
  signal: AbortSignal,
): Promise<string | Failure> {
  const { head, log, message } = order;
  const setupFailure = await prepareLane(run, lane, order, signal);
  if (setupFailure) return setupFailure;
  const argv: Chore['argv'] = ['git', 'commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'];
  const result = await runChore(
    run,
    lane,
    { argv, cwd: lane.root, input: message, log, timeoutMs: run.settings.check_timeout },
    signal,
  );
  if (!hasPassed(result)) return failureOf('hook', "The repository's commit hook", log, result);

  const [commit = '', ...parents] = (
    await run.repository.git.with({}, lane.root).run(['rev-parse', 'HEAD', 'HEAD^@'])
  ).split('\n');
  await fetchFromLane(run.repository, lane, [commit]);
  const objection = String(parents) === head ? await objectionTo(run, lane, commit, order) : 'the history';
  return objection ? { cause: 'hook', log, message: `A commit hook changed ${objection}.` } : commit;
}

/** A hook may format any file, the plan too. It may not tick, nor bring in what the snapshot kept out. */
async function objectionTo(
  run: OpenRun,
  lane: Lane,
  commit: string,
  { files, ticked }: HookOrder,
): Promise<string | undefined> {
  const { repository } = run;
  const ticksOf = (plan?: Plan): string => String(plan?.tasks.map(({ key, done }) => `${key} ${done}`));
  const plan = await run.plans.at(commit).catch(() => undefined);
  if (!run.plans.isInPlace && ticksOf(plan) !== ticksOf(ticked)) return "the plan's ticks";

  const isProtected = protectedPaths(run);
  const secretsIn = async (tree: string, path: string): Promise<number> =>
    findSecret(String(await repository.files(tree).read(path)), run.keys).length;
  for (const path of await repository.changedPaths(files, commit)) {
    const isNew = !(await repository.resolve(`${files}:${path}`));
    const isForeign = isNew && (isSecretPath(path) || isLanesOwn(path, lane.furnishings?.copied ?? []));
    if (isForeign || isProtected(path) || (await secretsIn(commit, path)) > (await secretsIn(files, path)))
      return `${path}, which may not be committed so`;
  }
  return undefined;
}
