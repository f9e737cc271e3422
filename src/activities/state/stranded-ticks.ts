// `git reset --soft` and `--mixed` leave a task's tick and its work in the checkout as uncommitted changes. Committing
// the plan alone, as the loop does with a user's own edits, would part the two.
import { loadPlan } from '../../plan/load.js';
import type { PlanFiles, Task } from '../../plan/types.js';
import type { Manifest } from '../../run/manifest.js';
import { getRunFile } from '../../run/run-file.js';
import { filesOnDisk } from '../../workspace/checks/discover.js';
import type { Repository } from '../../workspace/git/repository.js';
import { Checkout } from '../../workspace/git/user-checkout.js';
import { isWithin } from '../../workspace/path-rules.js';

/** Says which ticks in the checkout belong with uncommitted work, and what to do. Undefined if all are the user's own. */
export async function describeStrandedTicks(
  repository: Repository,
  { planPaths, reading }: Pick<Manifest, 'planPaths' | 'reading'>,
  tip?: string,
): Promise<string | undefined> {
  const head = await repository.resolve('HEAD');
  if (!head || !getRunFile(planPaths.plan).pathInGit) return undefined;
  const readTasks = async (files: PlanFiles): Promise<Map<string, Task>> => {
    const plan = await loadPlan(planPaths.plan, files, reading).catch(() => undefined);
    return new Map(plan?.tasks.map((task) => [task.key, task]));
  };
  const committed = await Promise.all([...new Set([head, tip ?? head])].map((at) => readTasks(repository.files(at))));
  const changed = [...(await readTasks(filesOnDisk(repository.root))).values()].filter(({ key, done }) =>
    committed.every((tasks) => done !== Boolean(tasks.get(key)?.done)),
  );
  if (!changed.length) return undefined;

  const dirty = new Set((await new Checkout(repository).state()).dirty);
  const isDirty = (path: string): boolean => dirty.has(path);
  // The commit of a tick that the branch lacks was undone, and only a reflog or a run's ref still has it.
  const undone = await listTaskCommits(repository, ['--reflog', '--glob=refs/ralph', `^${head}`]);
  const onBranch = changed.every(({ done }) => done) ? [] : await listTaskCommits(repository, [head]);
  const isStranded = async ({ key, done, wording }: Task): Promise<boolean> => {
    for (const { commit } of (done ? undone : onBranch).filter(({ task }) => task === key)) {
      // Another plan may have had a task with this key.
      if ((await readTasks(repository.files(commit))).get(key)?.wording !== wording) continue;
      const paths = await repository.changedPaths(`${commit}^`, commit);
      const work = paths.filter((path) => path === planPaths.progress || !isWithin(planPaths.plan, path));
      // A user who unticks a task may well be editing some of its files, but hardly all, with the progress file.
      if (work.some(isDirty) && (done || work.every(isDirty))) return true;
    }
    return false;
  };

  const stranded = [];
  for (const task of changed) if (await isStranded(task)) stranded.push(task.id);
  if (!stranded.length) return undefined;
  return (
    `Your checkout differs from its branch in both the tick and the work of ${stranded.join(', ')}, as after ` +
    '`git reset`. Commit the two together, or put both aside with `git stash --include-untracked`.'
  );
}

async function listTaskCommits({ git }: Repository, range: string[]): Promise<{ commit: string; task: string }[]> {
  const format = ['--no-commit-header', '--format=%H %(trailers:key=Ralph-Task,valueonly,separator=%x20)'];
  const lines = await git.run(['rev-list', '--min-parents=1', '--grep=^Ralph-Task: ', ...format, ...range, '--']);
  return lines.split('\n').flatMap((line) => {
    const [commit, task] = line.split(' ');
    return commit && task ? [{ commit, task }] : [];
  });
}
