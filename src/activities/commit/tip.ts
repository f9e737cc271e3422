// The tip is the ref that tasks land on. Git holds the truth about it, and the journal follows.
import { isAbsolute } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readIfThere } from '../../lib/files.js';
import { plural } from '../../lib/text.js';
import type { RunContext } from '../context.js';
import { withEntry } from './progress-file.js';

/** Also records a landing that a crash cut off between moving the ref and reporting it. */
export async function currentTip(run: RunContext): Promise<string> {
  const { state, repository, stored } = run;
  const known = state.tip ?? run.manifest.base;
  const tip = await repository.resolve(stored.ref('tip'));
  if (!tip) await run.backend.saveRef(stored.ref('tip'), known);
  if (!tip || tip === known) return known;

  const task = state.commits.get(tip)?.task;
  if (task && state.record(task).candidate?.commit === tip && !state.record(task).landed)
    await recordLanding(run, task, tip);
  else
    run.record({
      type: 'tip-moved',
      commit: tip,
      cause: 'bookkeeping',
      message: 'Caught up with the repository.',
      requeued: [],
    });
  return tip;
}

export async function recordLanding(run: RunContext, key: string, commit: string): Promise<void> {
  await writeInPlace(run, key, commit);
  const results = run.state.record(key).candidate?.results ?? [];
  const unchecked = !results.length || results.some(({ outcome }) => outcome !== 'passed');
  run.record(run.taskEvent(key)({ type: 'landed', commit, unchecked }));
}

/** What git does not hold cannot be in the task's commit, so it is written once that has landed. */
async function writeInPlace(run: RunContext, key: string, commit: string): Promise<void> {
  const { progress } = run.manifest.papers;
  const { finished, work } = run.state.record(key);
  if (!isAbsolute(progress) && !run.plans.isInPlace) return;
  const plan = run.plans.isInPlace ? await run.plans.onDisk() : await run.plans.at(commit);
  if (!plan)
    throw new Error(`${run.manifest.papers.plan} cannot be read, so a task that landed cannot be ticked. Mend it.`);
  const task = plan.tasks.find((task) => task.key === key);
  if (!task || !finished || !work) return;
  if (run.plans.isInPlace) {
    if (task.done) return;
    const { record } = plan.tick(key);
    await writeFileAtomic(record.path, record.content);
  }
  if (!isAbsolute(progress)) return;
  await writeFileAtomic(
    progress,
    withEntry(readIfThere(progress), { task, statement: finished.statement, files: work.files }),
  );
}

/**
 * Builds on what others did to the branch. Tasks that had landed but not reached it go through the queue again on
 * top of that, so history stays linear and no commit goes unchecked. Gives the tip.
 */
export async function adoptBranch(run: RunContext): Promise<string> {
  const { state, repository, backend: site } = run;
  const tip = await currentTip(run);
  const head = await site.branchHead();
  const published = state.published ?? run.manifest.base;
  if (!head || head === tip || head === published) return tip;
  if ((await repository.isAncestor(head, tip)) && (await repository.isAncestor(published, head))) return tip;
  if (!(await run.plans.ifReadable(run.plans.at(head)))) return tip;

  const isAhead = await repository.isAncestor(tip, head);
  const requeued = [];
  for (const key of isAhead ? [] : state.unpublished) {
    const commit = state.record(key).landed?.commit;
    if (commit && !(await repository.isAncestor(commit, head))) requeued.push(key);
  }
  if (!isAhead) await site.saveRef(run.stored.ref('left', tip.slice(0, 12)), tip);
  if (!(await site.moveTip(tip, head))) return currentTip(run);
  if (run.plans.isInPlace && requeued.length)
    run.noticeOnce(`Untick ${requeued.join(', ')} to have them landed on the branch as it is now.`);

  const count = Number(await repository.git.run(['rev-list', '--count', head, `^${tip}`]));
  const news = count ? `has ${plural(count, 'commit')} by others` : 'was moved back';
  const message = `${run.manifest.branch} ${news}. The run builds on ${head.slice(0, 7)}.`;
  run.record(
    { type: 'tip-moved', commit: head, cause: 'others', message, requeued },
    { type: 'published', commit: head },
  );
  return head;
}
