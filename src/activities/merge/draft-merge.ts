import { loadPlan } from '../../plan/load.js';
import type { Merge } from '../../run/event-parts.js';
import { isInGit } from '../../run/manifest.js';
import { listMergeMessages } from '../commit/message.js';
import type { CommitDraft } from '../commit/types.js';
import type { Needs } from '../services.js';
import { archivePlan } from './archive-plan.js';
import { describeMerge } from './merge-task.js';

/** A merge ticks nothing, and has no progress entry. */
export async function draftMerge(
  run: Needs<'stored' | 'repository' | 'readSettings'>,
  merge: Merge,
  files: string,
  summaries: string[],
): Promise<CommitDraft> {
  const { manifest, id } = run.stored;
  const { planPaths, reading } = manifest;
  const title = describeMerge(merge);
  const messages = listMergeMessages({
    subject: merge.isUpToDate ? undefined : `Merge branch '${merge.branch}' into ${manifest.branch}`,
    task: { ...merge, title },
    summaries: [...summaries, ...(merge.archive ? [`The plan is archived in ${merge.archive}.`] : [])],
    run: id,
    template: run.readSettings().commit_message,
  });
  if (merge.archive)
    return { files: await archivePlan(run, files, merge, merge.archive), written: new Map(), messages };
  // After the archive there may be no plan.
  const plan = isInGit(planPaths.plan)
    ? await loadPlan(planPaths.plan, run.repository.files(files), reading).catch(() => undefined)
    : undefined;
  return { files, written: new Map(), messages, plan };
}
