import { UsageError } from '../lib/errors.js';
import { wantedTasks } from './order.js';
import type { Plan } from './types.js';

const MOST_SHOWN = 10;

/** Something that looks like an open task, and is not read as one. */
export interface PlanWarning {
  /** Where it is not the plan's own path. */
  file?: string;
  line: number;
  /** What is wrong, and how to mend it. */
  message: string;
  /** It is surely meant as a task, so the plan cannot be called done without it. */
  isLost?: boolean;
}

/** Lost tasks come first, so that the bound never hides them behind lesser doubts. */
export function describeWarnings(path: string, found: PlanWarning[]): Pick<Plan, 'doubts' | 'hasUnreadTasks'> {
  const doubts = found
    .toSorted((a, b) => Number(b.isLost ?? false) - Number(a.isLost ?? false) || a.line - b.line)
    .slice(0, MOST_SHOWN)
    .map(({ file = path, line, message }) => `${file}:${line}: ${message}`);
  if (found.length > MOST_SHOWN) doubts.push(`${path}: and ${found.length - MOST_SHOWN} more like these.`);
  return { doubts, hasUnreadTasks: found.some((doubt) => doubt.isLost) };
}

/**
 * Refuses a plan that has nothing to do only because open tasks are lost.
 * No part of `loadPlan`, since a run must be able to read its plan back after the last tick.
 */
export function refuseFalseFinish(plan: Plan): void {
  if (plan.hasUnreadTasks && !wantedTasks(plan).length) throw new UsageError(plan.doubts[0] as string);
}
