import { loadPlan } from '../../plan/load.js';
import type { Merge } from '../../run/event-parts.js';
import { getRunFile } from '../../run/run-file.js';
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
  const planFiles = getRunFile(planPaths.plan).filesAt(run.repository, files);
  const plan = await loadPlan(planPaths.plan, planFiles, reading).catch(() => undefined);
  return { files, written: new Map(), messages, plan };
}
