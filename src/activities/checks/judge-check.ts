// What a run of a check comes to, by the standard that the check is held to.
import { listSome, subtract } from '../../lib/lists.js';
import { digest, oneLine } from '../../lib/text.js';
import { meetsStandard, STOPS_EARLY, type CheckStandard } from '../../run/check-standards.js';
import type { AttemptFailure, CheckResult } from '../../run/event-parts.js';
import type { Failure, FailureReport } from '../../workspace/checks/failures/types.js';
import { describeFailure } from '../lane-commands.js';
import type { CheckRun } from './run-checks.js';

const NAMES_RECORDED = 10;

/** A linter may have thousands of old failures, so records hold a hash of each. */
const hashFailure = ({ id }: Failure): string => digest(id, 10);

/** Undefined unless the list is surely whole, for the steps that ran. */
export function listFailureIds(report: FailureReport | undefined): string[] | undefined {
  if (report?.stopsEarly) return [...report.failures.map(hashFailure), STOPS_EARLY];
  return report?.isComplete && !report.foundNoTests ? report.failures.map(hashFailure) : undefined;
}

export const nameFailures = (failures: Failure[]): string[] => failures.map(({ id }) => oneLine(id, 160));

function listNewFailures(report: FailureReport | undefined, { allows }: CheckStandard): Failure[] {
  const failures = report?.failures ?? [];
  const byId = new Map(failures.map((failure) => [hashFailure(failure), failure]));
  return subtract(failures.map(hashFailure), Array.isArray(allows) ? allows : []).flatMap((id) => byId.get(id) ?? []);
}

export function judgeCheck({ check, log, job, report }: CheckRun, standard: CheckStandard): CheckResult {
  const result = { command: check.name, kind: check.kind, log, elapsedMs: job.elapsedMs };
  if (!report) return { ...result, outcome: 'passed' };

  const { allows } = standard;
  const outcome = report.foundNoTests ? 'no-tests' : 'excused';
  const failureIds = Array.isArray(allows) ? listFailureIds(report) : undefined;
  if (meetsStandard({ outcome, failureIds }, standard)) return { ...result, outcome, failureIds };
  const added = listNewFailures(report, standard);
  return {
    ...result,
    outcome: 'failed',
    failing: nameFailures(added.slice(0, NAMES_RECORDED)),
    failingCount: added.length,
  };
}

export function describeCheckFailure({ check, log, job, report }: CheckRun, standard: CheckStandard): AttemptFailure {
  const failure = {
    ...describeFailure('check', `The check \`${check.name}\``, log, job),
    detail: job.tail.slice(-1500),
  };
  const explain = (sentence: string): AttemptFailure => ({ ...failure, message: `${failure.message} ${sentence}` });
  const hasOldFailures = Array.isArray(standard.allows);
  const added = listNewFailures(report, standard);
  if (report?.foundNoTests) return explain('It finds no tests any more.');
  if (!added.length)
    return hasOldFailures ? explain('It did not get far enough to show that only the old failures are left.') : failure;

  const detail = added
    .slice(0, NAMES_RECORDED)
    .map(({ id, message }) => (id.includes(message) ? id : `${id}\n  ${message.slice(0, 400)}`));
  return {
    ...explain(
      `${hasOldFailures ? 'Newly failing' : 'Failing'}: ${listSome(nameFailures(added), 3).replace(/\.$/, '')}.`,
    ),
    detail: detail.join('\n'),
  };
}
