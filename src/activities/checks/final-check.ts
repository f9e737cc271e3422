import { listSome } from '../../lib/lists.js';
import { findWeakness } from './baseline.js';
import { checkCommit, describeFlakes } from './check-commit.js';
import { nameFailures } from './judge-check.js';
import { listChecks } from './list-checks.js';
import { awaitRehearsal, type RehearsalNeeds } from './rehearsal.js';
import type { CheckRun } from './run-checks.js';

const FIX_HINT = 'Commit a fix on the branch, then run `ralph-temporal resume`';

/** Checks the tip in a lane that is built from nothing. Gives the reason why the run is not complete, if there is one. */
export async function checkTipAfresh(run: RehearsalNeeds, tip: string): Promise<string | undefined> {
  const { signal } = run.stop;
  const landed = new Set(run.recorder.state.landings.map(({ task }) => task));
  const { tasks } = await run.plans.readAt(tip);
  const checks = await listChecks(run, tip, ...tasks.filter(({ key, done }) => done && landed.has(key)));
  if (!checks.length) return undefined;
  await awaitRehearsal(run, signal);
  run.recorder.noticeOnce('Checking the finished branch in a new lane.');
  const request = { commit: tip, checks, logs: 'logs', alone: true, signal };
  const { results, failure, excused = [] } = await checkCommit(run, (use) => run.lanes.borrowNew(use), request);
  for (const message of describeFlakes(results)) run.recorder.noticeOnce(message);

  if (failure)
    return `Every task has landed, but the branch fails in a new lane. ${failure.message} Its output is in ${run.stored.path(failure.log ?? '')}. ${FIX_HINT}.`;
  const redTests = excused.filter(({ check }) => check.kind === 'test');
  return describeRedTests(redTests, run.readSettings().allow_red);
}

/** They may be the very tests that the plan was to satisfy, so only the user can say that they do not matter. */
function describeRedTests(redTests: CheckRun[], allowsRed: boolean): string | undefined {
  const isGuarded = !redTests.some(findWeakness);
  if (!redTests.length || (isGuarded && allowsRed)) return undefined;
  const names = redTests.map(({ check, report }) =>
    report?.failures.length ? `${check.name} (${listSome(nameFailures(report.failures), 3)})` : check.name,
  );
  const otherHint = isGuarded ? ', or accept them with `ralph-temporal resume --allow-red`' : '';
  return `Every task has landed, but tests that failed before the run still fail: ${names.join('; ')}. ${FIX_HINT}${otherHint}.`;
}
