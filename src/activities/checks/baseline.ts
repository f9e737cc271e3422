// How a check stands before any task has touched it.
import { subtract } from '../../lib/lists.js';
import { parseCommands } from '../../lib/shell/syntax.js';
import type { CheckStandard } from '../../run/check-standards.js';
import type { FailureReport } from '../../workspace/checks/failures/types.js';
import type { Check } from '../../workspace/checks/types.js';
import { judgeCheck, listFailureIds, nameFailures } from './judge-check.js';
import type { CheckRun } from './run-checks.js';

export interface Baseline {
  check: Check;
  /** Its last run, if it failed twice. */
  red?: CheckRun & { report: FailureReport };
  isFlaky?: boolean;
  /** The standard that it reached earlier in the run and now falls short of. That stays in force. */
  missedStandard?: CheckStandard;
}

export const isRed = ({ report }: CheckRun): boolean => report !== undefined && !report.foundNoTests;

/** From two runs of a check on one commit. There need be no second if the first was not red. */
export function toBaseline(first: CheckRun, second: CheckRun = first): Baseline {
  const { check } = first;
  if (!first.report || !second.report) return { check, isFlaky: Boolean(first.report ?? second.report) };
  // What passed in either run is no old failure. Lists that differ both ways cannot be relied on at all.
  const [fewer, more] =
    first.report.failures.length < second.report.failures.length ? [first, second] : [second, first];
  const [ids, otherIds] = [listFailureIds(fewer.report), listFailureIds(more.report)];
  const report = fewer.report ?? first.report;
  const isStable =
    report.foundNoTests || (ids !== undefined && otherIds !== undefined && !subtract(ids, otherIds).length);
  return { check, red: { ...fewer, report: isStable ? report : { ...report, isComplete: false, stopsEarly: false } } };
}

/** A later rehearsal must not take a failure for an old one if it came in during the run. */
export function holdToStandard(baseline: Baseline, earlier: CheckStandard | undefined): Baseline {
  const { check, red } = baseline;
  const hasYetToPass = check.kind === 'named' && earlier?.oldFailures !== undefined;
  const isWorse = earlier && red && isRed(red) && !hasYetToPass && judgeCheck(red, earlier).outcome === 'failed';
  return isWorse ? { ...baseline, missedStandard: earlier } : baseline;
}

export function toStandard({ check, red, missedStandard }: Baseline): CheckStandard {
  if (missedStandard) return missedStandard;
  if (!red) return { allows: 'nothing' };
  if (red.report.foundNoTests) return { allows: 'no-tests' };
  const oldFailures = nameFailures(red.report.failures.slice(0, 20));
  // The user may have named a red check so that the run makes it pass.
  return { oldFailures, allows: check.kind === 'named' ? 'nothing' : (listFailureIds(red.report) ?? 'anything') };
}

/** Why a found check that is red would be a poor guard. */
export function findWeakness({ check, report }: CheckRun): string | undefined {
  if (!report || report.foundNoTests || check.kind === 'named') return undefined;
  const { isComplete, stopsEarly, skipsPackages, failures, passed = Infinity } = report;
  // What follows a build's type check only packs the code. What follows in another check would have judged it.
  if (stopsEarly) return check.kind === 'build' ? undefined : 'it stops there, so its later steps would guard nothing';
  if (skipsPackages) return 'it gives up at the first package that fails, so a new failure in another would go unseen';
  if (!isComplete) return 'its output does not tell its failures apart, so a new one would go unseen';
  return failures.length > passed ? `most of its tests fail (${failures.length} fail, ${passed} pass)` : undefined;
}

const NOT_FOUND = /^\S*sh: (?:(?:line )?\d+: )?([\w.+-]+): (?:command )?not found$/m;
/** A task can put these on a lane's `PATH`, by declaring the Python project whose virtualenv holds them. */
const COMES_WITH_VIRTUALENV = /^(python3?|pytest|ruff|mypy|pyright|flake8|pylint|black|coverage|tox|nox)$/;

/** A program that the check's own command calls, and that no agent could install. */
export function findMissingProgram({ check, job }: CheckRun): string | undefined {
  const program = NOT_FOUND.exec(job.tail)?.[1] ?? '';
  const isCalled = parseCommands(check.command).some(([first]) => first === program);
  return isCalled && (check.kind !== 'named' || !COMES_WITH_VIRTUALENV.test(program)) ? program : undefined;
}
