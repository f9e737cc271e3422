import { requestMerge } from '../../../src/client/merge.js';
import type { RawSettings } from '../../../src/lib/config/schema.js';
import type { StoredRun } from '../../../src/run/store.js';
import type { Files } from '../../support/folders.js';
import { resumeLoop, runLoop, withEnvironment, type LoopResult } from '../../support/loop.js';
import { planOf, Project } from '../../support/project.js';

export const PLAN = JSON.stringify(planOf(1), null, 2);
/** Every name that a `.use` file holds has to be in `names`. */
const CHECK = 'for name in $(cat ./*.use); do grep -qx $name names || exit 1; done';
const TASK = 'echo old > task.use; echo run > shared';

/** A finished run, whose agent does `mend` for a merge. */
export async function finishRun(mend = 'exit 1', settings: RawSettings = {}): Promise<[Project, StoredRun]> {
  const project = new Project({ 'prd.json': PLAN, names: 'old\n', shared: 'first\n' });
  const agent = `if test $RALPH_TASK_ID = T1; then ${TASK}; else cat > "$NOTES/prompt"\n${mend}\nfi`;
  const { run } = await runLoop(project, agent, { checks: [CHECK], attempts: 1, ...settings });
  return [project, run];
}

export function commitOnMain(project: Project, files: Files): string {
  project.git('switch', '-q', 'main');
  project.commit('Meanwhile', files);
  project.git('switch', '-q', '-');
  return project.git('rev-parse', 'main');
}

export async function ask(project: Project, run: StoredRun, verb: 'sync' | 'merge'): Promise<LoopResult> {
  await withEnvironment(project, () => requestMerge(run, { finishes: verb === 'merge' }));
  return resumeLoop(project, run);
}

export const parentsOf = (project: Project, commit: string): string[] =>
  project.git('rev-parse', `${commit}^@`).split('\n');
export const filesOn = (project: Project, commit: string): string[] =>
  project
    .git('ls-tree', '-r', '--name-only', commit)
    .replace(/\d{4}-\d\d-\d\d/g, 'DATE')
    .split('\n');

/** A `merge` that lands on the run's branch, and cannot move main. */
export async function mergeWhileMainIsBusy(project: Project, run: StoredRun): Promise<void> {
  project.git('worktree', 'add', '-q', `${project.notes}/other`, 'main');
  await ask(project, run, 'merge');
  project.git('worktree', 'remove', `${project.notes}/other`);
}
