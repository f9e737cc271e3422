import { getStandard } from '../../run/check-standards.js';
import type { AttemptFailure, CheckResult } from '../../run/event-parts.js';
import type { Check } from '../../workspace/checks/types.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import { describeCheckFailure, judgeCheck } from './judge-check.js';
import { runChecks, type CheckNeeds, type CheckRequest, type CheckRun } from './run-checks.js';

export interface CommitVerdict {
  results: CheckResult[];
  /** The runs that were red, but no worse than their standards allow. */
  excused?: CheckRun[];
  failure?: AttemptFailure;
  /** The check that failed ran beside others, and has yet to be tried alone. */
  needsToRunAlone?: boolean;
}

type BorrowLane = <T>(use: (lane: Lane) => Promise<T>) => Promise<T>;

/**
 * Holds a commit to the checks' standards. A check has to fail twice to count, and the second time begins from a clean
 * lane, so that nothing which the first left behind can help. `failedBefore` names checks that have failed once.
 */
export async function checkCommit(
  run: CheckNeeds,
  borrow: BorrowLane,
  request: CheckRequest,
  failedBefore: string[] = [],
): Promise<CommitVerdict> {
  const { checkStandards } = run.recorder.state;
  const judge = (done: CheckRun): CheckResult => judgeCheck(done, getStandard(checkStandards, done.check.name));
  const isLast = (done: CheckRun): boolean => judge(done).outcome === 'failed';
  if (!request.checks.length) return { results: [] };

  const allowsNothing = ({ name }: Check): boolean => getStandard(checkStandards, name).allows === 'nothing';
  const { runs, setupFailure } = await borrow((lane) => runChecks(run, lane, { ...request, isLast, allowsNothing }));
  if (setupFailure) return { results: [], failure: setupFailure };
  const results = runs.map(judge).map((result): CheckResult => {
    const isFlaky = result.outcome !== 'failed' && failedBefore.includes(result.command);
    return isFlaky ? { ...result, flaky: true } : result;
  });

  const red = runs.find(isLast);
  if (!red) return { results, excused: runs.filter((done) => judge(done).outcome === 'excused') };
  const { name } = red.check;
  const failure = describeCheckFailure(red, getStandard(checkStandards, name));
  if (red.ranConcurrently) return { results, failure, needsToRunAlone: true };
  return failedBefore.includes(name)
    ? { results, failure }
    : checkCommit(run, borrow, request, [...failedBefore, name]);
}

export const describeFlakes = (results: CheckResult[]): string[] =>
  results.filter(({ flaky }) => flaky).map(({ command }) => describeFlake(command));

export const describeFlake = (check: string): string =>
  `The check \`${check}\` is flaky: it failed, and then passed on the same commit.`;
