// A plan that git does not hold keeps its ticks when their commits leave the branch, as after `git reset`.
import type { Plan } from '../../plan/types.js';
import type { Manifest } from '../../run/manifest.js';
import { getRunFile } from '../../run/run-file.js';
import { getRecord, type RunState } from '../../run/run-state.js';
import type { Repository } from '../../workspace/git/repository.js';

/** Says which tasks that a run landed are still ticked although `head` lacks their work, and what to do. */
export async function describeTicksLeftBehind(
  repository: Repository,
  { planPaths, branch }: Manifest,
  state: RunState,
  plan: Plan,
  head: string,
): Promise<string | undefined> {
  if (getRunFile(planPaths.plan).pathInGit || !state.landings.length) return undefined;
  const commits = new Map(state.landings.map(({ task, commit }) => [task, commit]));
  const range = [...commits.values(), `^${head}\n`].join('\n');
  const offBranch = new Set((await repository.git.run(['rev-list', '--ignore-missing', '--stdin'], range)).split('\n'));

  const names = [];
  for (const { key, id, done, wording } of plan.tasks) {
    const commit = commits.get(key);
    // Another plan may have a task with this key.
    if (!done || !commit || !offBranch.has(commit) || state.tasks.get(key)?.wording !== wording) continue;
    const { kind } = getRecord(state, key).state;
    // A task is `finished` again if the user committed before it had reached their branch.
    if (kind === 'finished') names.push(id);
    else if (kind === 'landed' && (await lacksWork(repository, head, commit, planPaths.progress))) names.push(id);
  }
  if (!names.length) return undefined;
  return (
    `The plan has a tick for ${names.join(', ')}, but ${branch} does not have the work, as after \`git reset\`. ` +
    `Commit the work if you still have it, or remove the tick from ${planPaths.plan} to have it landed again.`
  );
}

/** A commit that was amended, rebased or squashed has left the branch too, but its files have changed there. */
async function lacksWork(repository: Repository, head: string, commit: string, progress: string): Promise<boolean> {
  const fork = await repository.git.try(['merge-base', head, commit]);
  if (!fork.ok) return false;
  const changed = new Set(await repository.changedPaths(fork.stdout, head));
  const work = (await repository.changedPaths(`${commit}^`, commit)).filter((path) => path !== progress);
  return work.length > 0 && !work.some((path) => changed.has(path));
}
