// What a run of a check comes to, by the standard that the check is held to.
import { subtract } from '../../lib/lists.js';
import { digest, oneLine } from '../../lib/text.js';
import { meetsStandard, type CheckStandard } from '../../run/check-standards.js';
import type { AttemptFailure, CheckResult } from '../../run/event-parts.js';
import type { Failure, FailureReport } from '../../workspace/checks/failures/types.js';
import { describeFailure } from '../lane-commands.js';
import type { CheckRun } from './run-checks.js';

const NAMES_RECORDED = 10;

/** A linter may have thousands of old failures, so records hold a hash of each. */
const hashFailure = ({ id }: Failure): string => digest(id, 10);

/** Undefined unless the list is surely whole. */
export const listFailureIds = (report: FailureReport | undefined): string[] | undefined =>
  report?.isComplete && !report.foundNoTests ? report.failures.map(hashFailure) : undefined;

export const nameFailures = (failures: Failure[]): string[] => failures.map(({ id }) => oneLine(id, 160));

export function judgeCheck({ check, log, job, report }: CheckRun, standard: CheckStandard): CheckResult {
  const result = { command: check.name, kind: check.kind, log, elapsedMs: job.elapsedMs };
  if (!report) return { ...result, outcome: 'passed' };

  const { allows } = standard;
  const outcome = report.foundNoTests ? 'no-tests' : 'excused';
  const failureIds = Array.isArray(allows) ? listFailureIds(report) : undefined;
  if (meetsStandard({ outcome, failureIds }, standard)) return { ...result, outcome, failureIds };
  const byId = new Map(report.failures.map((failure) => [hashFailure(failure), failure]));
  const added = subtract(report.failures.map(hashFailure), Array.isArray(allows) ? allows : []).flatMap(
    (id) => byId.get(id) ?? [],
  );
  return {
    ...result,
    outcome: 'failed',
    failing: nameFailures(added.slice(0, NAMES_RECORDED)),
    failingCount: added.length,
  };
}

export function describeCheckFailure(
  { check, log, job, report }: CheckRun,
  result: CheckResult,
  { allows }: CheckStandard,
): AttemptFailure {
  const failure = describeFailure('check', `The check \`${check.name}\``, log, job);
  const { failing = [], failingCount = 0 } = result;
  const more = failingCount > 3 ? ` and ${failingCount - 3} more` : '';
  const named = `${Array.isArray(allows) ? 'Newly failing' : 'Failing'}: ${failing.slice(0, 3).join('; ')}${more}.`;
  const unread = Array.isArray(allows) ? 'It did not get far enough to show that only the old failures are left.' : '';
  const detail = failing.length ? named : report?.foundNoTests ? 'It finds no tests any more.' : unread;
  return { ...failure, message: `${failure.message} ${detail}`.trim() };
}
