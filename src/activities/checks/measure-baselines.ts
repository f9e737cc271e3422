// Runs the checks on a commit that no task has made. A red one is run again, to rule out a flake and the lane itself.
import type { AttemptFailure } from '../../run/event-parts.js';
import type { Check } from '../../workspace/checks/types.js';
import { isRed, toBaseline, type Baseline } from './baseline.js';
import { findLaneFault, runLikeCheckout } from './compare-checkout.js';
import { listFailureIds } from './judge-check.js';
import { findRun, runChecks, type CheckNeeds, type CheckRequest, type CheckRun } from './run-checks.js';

export async function measureBaselines(
  run: CheckNeeds,
  request: CheckRequest,
): Promise<{ baselines: Baseline[]; setupFailure?: AttemptFailure; laneFault?: string }> {
  const runInCleanLane = (asked: CheckRequest): ReturnType<typeof runChecks> =>
    run.lanes.borrow(asked.commit, (lane) => runChecks(run, lane, asked));
  const { runs, setupFailure } = await runInCleanLane(request);
  if (!runs.some(isRed)) return { baselines: runs.map((first) => toBaseline(first)), setupFailure };

  const repeat = { ...request, checks: listChecksToRepeat(runs) };
  const comparison = run.readSettings().allow_red ? undefined : await runLikeCheckout(run, repeat);
  // The same failures with the checkout's files rule out both. If they differ, only a clean lane can tell why.
  const isConfirmed = comparison && runs.filter(isRed).every((red) => failsAlike(red, findRun(comparison.runs, red)));
  const again = isConfirmed ? [] : (await runInCleanLane(repeat)).runs;
  const baselines = runs.map((first) => toBaseline(first, findRun(again, first)));
  const reds = baselines.flatMap(({ red }) => (red && isRed(red) ? [red] : []));
  return { baselines, laneFault: findLaneFault(run, reds, comparison) };
}

/** The red checks, and those before them that may make what they need. A linter makes nothing. */
const listChecksToRepeat = (runs: CheckRun[]): Check[] =>
  runs
    .slice(0, runs.findLastIndex(isRed) + 1)
    .filter((done) => isRed(done) || done.check.kind !== 'lint')
    .map(({ check }) => check);

const failsAlike = (red: CheckRun, other?: CheckRun): boolean =>
  other !== undefined &&
  isRed(other) &&
  String(listFailureIds(red.report)?.sort()) === String(listFailureIds(other.report)?.sort());
