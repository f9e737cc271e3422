import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plan } from '../plan/types.js';
import { fetchFromLane } from '../repo/agent-git.js';
import { Git } from '../repo/git.js';
import type { Lane } from '../repo/lane.js';
import type { Failure } from '../run/events.js';
import { failureOf, hasPassed, prepareLane, runChore, type Chore, type Preparation } from './lane-jobs.js';
import type { OpenRun } from './open-run.js';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

export function hasCommitHooks({ root, furnishings }: Lane): boolean {
  const folder = furnishings?.hooksPath;
  return folder !== undefined && COMMIT_HOOKS.some((hook) => existsSync(resolve(root, folder, hook)));
}

/** A plain `git commit` in the lane, as a person would make it. Gives the commit as the hooks left it. */
export async function commitWithHooks(
  run: OpenRun,
  lane: Lane,
  order: Preparation & { message: string; ticked: Plan },
  signal: AbortSignal,
): Promise<string | Failure> {
  const { head, log, message, ticked } = order;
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

  const [commit = '', ...parents] = (await new Git(lane.root).run(['rev-parse', 'HEAD', 'HEAD^@'])).split('\n');
  await fetchFromLane(run.repository, lane, [commit]);
  // A hook may format the plan, but the ticks are the loop's alone.
  const ticksOf = (plan?: Plan): string => String(plan?.tasks.map(({ key, done }) => `${key} ${done}`));
  const plan = await run.plans.at(commit).catch(() => undefined);
  if (String(parents) === head && (run.plans.isInPlace || ticksOf(plan) === ticksOf(ticked))) return commit;
  return { cause: 'hook', log, message: 'A commit hook changed the plan or the history.' };
}
