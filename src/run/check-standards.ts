// What each check demands of a candidate. A check that was red before the run still demands that nothing new fails.
import { subtract } from '../lib/lists.js';
import { plural } from '../lib/text.js';
import type { CheckResult } from './event-parts.js';

export interface CheckStandard {
  /** Its failures when the run began, for people. Undefined if it was not red. */
  oldFailures?: string[];
  /** A list holds the ids of the failures that may stay. `anything` takes `--allow-red`. */
  allows: 'nothing' | 'no-tests' | 'anything' | string[];
}

/** Stands among the ids of a check whose later steps never ran. Like any failure, it may stay only if it is old. */
export const STOPS_EARLY = 'stops-early';

/** A check that the project has only just gained may still have no tests. */
export const getStandard = (standards: ReadonlyMap<string, CheckStandard>, name: string): CheckStandard =>
  standards.get(name) ?? { allows: 'no-tests' };

export const mustPass = ({ allows }: CheckStandard): boolean => allows === 'nothing' || allows === 'no-tests';

export function meetsStandard(
  { outcome, failureIds }: Pick<CheckResult, 'outcome' | 'failureIds'>,
  { allows }: CheckStandard,
): boolean {
  if (outcome === 'passed' || allows === 'anything') return true;
  if (outcome === 'no-tests') return allows === 'no-tests';
  return Array.isArray(allows) && failureIds !== undefined && !subtract(failureIds, allows).length;
}

/** What has passed once has to stay green, so a landing can only raise the standard. */
export function raiseStandard(standard: CheckStandard, { outcome, failureIds }: CheckResult): CheckStandard {
  if (outcome === 'passed') return { allows: 'nothing' };
  return failureIds && Array.isArray(standard.allows) ? { ...standard, allows: failureIds } : standard;
}

/** The standards that rehearsals set, raised by the results of some landings. A check that never passed gains none. */
export function raiseStandards(
  rehearsed: ReadonlyMap<string, CheckStandard>,
  results: CheckResult[],
): Map<string, CheckStandard> {
  const standards = new Map(rehearsed);
  for (const result of results)
    if (standards.has(result.command) || result.outcome === 'passed')
      standards.set(result.command, raiseStandard(getStandard(standards, result.command), result));
  return standards;
}

/** Whether the check could have refused this commit. */
export const isGuarding = ({ outcome, failureIds }: CheckResult): boolean =>
  outcome === 'passed' || failureIds !== undefined;

/** A sentence for each check that did not simply pass. */
export const describeWeakerChecks = (results: CheckResult[]): string[] =>
  results.flatMap(({ command, outcome, failureIds }) => {
    if (outcome === 'passed') return [];
    if (outcome === 'no-tests') return `\`${command}\` has no tests yet`;
    if (!failureIds) return `\`${command}\` was red before the run, and could not judge`;
    const { length } = subtract(failureIds, [STOPS_EARLY]);
    const unrun = length < failureIds.length ? ', but stops before its later steps' : '';
    return `\`${command}\` has ${plural(length, 'old failure')} and no new one${unrun}`;
  });
