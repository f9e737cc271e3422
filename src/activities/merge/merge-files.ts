// Merges the base branch's files into the run's. No agent may edit the plan or the progress file, so a conflict in
// those is settled here.
import { listSome } from '../../lib/lists.js';
import { loadPlan } from '../../plan/load.js';
import { findArchiveCommit } from '../../run/merges.js';
import { getRunFile, listGitPaths } from '../../run/run-file.js';
import { editTree, mergeCommits, takePaths, type MergedFiles } from '../../workspace/git/trees.js';
import { isWithin } from '../../workspace/path-rules.js';
import type { Needs } from '../services.js';
import { mergeProgress } from '../state/plan-edits.js';

type MergeNeeds = Needs<'stored' | 'repository' | 'recorder'>;

export async function mergeFiles(run: MergeNeeds, tip: string, branch: string, head: string): Promise<MergedFiles> {
  const { repository, recorder } = run;
  const { plan, progress } = run.stored.manifest.planPaths;
  const own = listGitPaths([plan, progress]);
  const withoutOwn = (paths: string[]): string[] => paths.filter((path) => !own.some((each) => isWithin(each, path)));
  const merged = await mergeCommits(repository, tip, head);
  const conflicts = withoutOwn(merged.conflicts);
  if (findArchiveCommit(recorder.state)) {
    // A plan that another tool keeps is still in its place, and must not land with conflict markers.
    const inPlace = [];
    for (const path of merged.conflicts)
      if (!conflicts.includes(path) && (await repository.resolve(`${tip}:${path}`))) inPlace.push(path);
    if (!inPlace.length) return { ...merged, conflicts };
    recorder.noticeOnce(
      `${branch} has changed ${listSome(inPlace)} too, and the two do not merge, so the run keeps its own.`,
    );
    return { files: await takePaths(repository, merged.files, tip, inPlace), conflicts };
  }
  const forkPoint = await repository.git.run(['merge-base', tip, head]);

  if (!(await isPlanIntact(run, merged))) {
    // The base branch may have archived a plan of the same name, and git would carry the run's ticks into that archive.
    const unplanned = await repository.commitTree(await takePaths(repository, tip, forkPoint, own), tip, 'The work');
    const rest = await mergeCommits(repository, unplanned, head);
    recorder.noticeOnce(
      `${branch} has changed ${plan} too, and the two do not merge, so the run keeps its own. \`git diff ${forkPoint.slice(0, 7)} ${head.slice(0, 7)} -- ${plan}\` shows what is left out.`,
    );
    return { files: await takePaths(repository, rest.files, tip, own), conflicts: withoutOwn(rest.conflicts) };
  }

  const theirs = merged.conflicts.includes(progress) && (await repository.files(head).read(progress));
  if (!theirs) return { ...merged, conflicts };
  const id = await repository.git.run(
    ['hash-object', '-w', '--stdin'],
    await mergeProgress(run, theirs, forkPoint, tip),
  );
  const files = await editTree(repository, merged.files, { add: [{ mode: '100644', id, path: progress }] });
  return { files, conflicts };
}

async function isPlanIntact({ stored, repository }: MergeNeeds, { files, conflicts }: MergedFiles): Promise<boolean> {
  const { planPaths, reading } = stored.manifest;
  if (!getRunFile(planPaths.plan).pathInGit) return true;
  if (conflicts.some((path) => isWithin(planPaths.plan, path))) return false;
  return Boolean(await loadPlan(planPaths.plan, repository.files(files), reading).catch(() => undefined));
}
