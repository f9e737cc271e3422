import type { PlanFiles } from '../../plan/types.js';
import { discoverChecks } from '../checks/discover.js';
import { toNamedCheck } from '../checks/resolve.js';
import { FileTree } from '../file-tree.js';
import { isDependencyPath } from '../path-rules.js';
import { findEarlyExits } from './exits.js';
import { findRewrittenChecks } from './rewrites.js';
import { findWeakenedSettings } from './settings.js';
import { findChangedSnapshots } from './snapshots.js';
import { findSuppressions } from './suppressions.js';
import { findHarmedTests } from './tests.js';
import type { TaskChange, TamperFinding } from './types.js';

export type { TamperFinding };

/** The ways in which a task may have made the checks easier to pass. Any of them calls for a second opinion. */
export async function detectTampering(work: TaskChange<PlanFiles>): Promise<TamperFinding[]> {
  const changed = work.changed.filter((path) => !isDependencyPath(path));
  if (!changed.length) return [];
  const change = { ...work, changed, before: new FileTree(work.before), after: new FileTree(work.after) };
  const checks = [
    ...(await Promise.all(work.namedChecks.map((command) => toNamedCheck(change.before, command, work.folder)))),
    ...(await discoverChecks(change.before, work.folder)),
  ];
  const findings = await Promise.all([
    findHarmedTests(change),
    findChangedSnapshots(change),
    findEarlyExits(change, checks),
    findRewrittenChecks(change, checks),
    findWeakenedSettings(change, checks),
    findSuppressions(change),
  ]);
  return [...new Map(findings.flat().map((finding) => [finding.detail, finding])).values()];
}
