import { checkCommit, describeFlakes } from './check-commit.js';
import { listChecks } from './list-checks.js';
import { awaitRehearsal, type RehearsalNeeds } from './rehearsal.js';

/** Checks the tip in a lane that is built from nothing. Gives the reason why the run is not complete, if there is one. */
export async function checkTipAfresh(run: RehearsalNeeds, tip: string): Promise<string | undefined> {
  const { signal } = run.stop;
  const checks = await listChecks(run, tip);
  if (!checks.length) return undefined;
  await awaitRehearsal(run, signal);
  run.recorder.noticeOnce('Checking the finished branch in a new lane.');
  const request = { commit: tip, checks, logs: 'logs', alone: true, signal };
  const { results, failure } = await checkCommit(run, (use) => run.lanes.borrowNew(use), request);
  for (const message of describeFlakes(results)) run.recorder.noticeOnce(message);

  const hint = 'Commit a fix on the branch, then run `ralph-temporal resume`.';
  if (failure)
    return `Every task has landed, but the branch fails in a new lane. ${failure.message} Its output is in ${run.stored.path(failure.log ?? '')}. ${hint}`;
  const redTests = results.filter(({ kind, outcome }) => kind === 'test' && outcome === 'excused');
  return redTests.length
    ? `Every task has landed, but tests that failed before the run still fail: ${redTests.map(({ command }) => command).join(', ')}. ${hint}`
    : undefined;
}
