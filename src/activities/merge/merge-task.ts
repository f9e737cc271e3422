import { digest } from '../../lib/text.js';
import type { Plan, Task } from '../../plan/types.js';
import type { Merge } from '../../run/event-parts.js';

export const getMergeWording = ({ key, commit }: Pick<Merge, 'key' | 'commit'>): string => digest(key + commit, 16);

export function describeMerge({ branch, archive, isUpToDate }: Merge): string {
  if (isUpToDate) return 'Archive the plan';
  return `Merge ${branch}${archive ? ' and archive the plan' : ''}`;
}

/** It goes before every open task, and is held to the checks of them all. */
export function toMergeTask(merge: Merge, plan: Plan): Task {
  const { key, id, branch, commit } = merge;
  const text = [
    `The branch ${branch} (commit ${commit}) has been merged into these files, and \`git diff HEAD\` shows what it brought.`,
    'Resolve any conflicts, and mend what the merge broke, so that the work of both sides holds and the checks pass.',
    'Only edit files. Do not run `git merge`, `git reset` or `git stash`: the loop makes the merge commit.',
  ].join('\n');
  return {
    ...{ key, id, text, title: describeMerge(merge), size: text.length, wording: getMergeWording(merge) },
    ...{ file: plan.tasks[0]?.file ?? plan.path, line: 1, priority: -1, phase: -1, stage: -1, dependsOn: [] },
    ...{ done: false, optional: false, ambiguous: false, manual: false, criteria: [], closes: [] },
    commands: [...new Set(plan.tasks.flatMap(({ done, commands }) => (done ? commands : [])))],
  };
}
