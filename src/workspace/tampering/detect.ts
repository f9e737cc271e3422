import type { PlanFiles } from '../../plan/types.js';
import { discoverChecks } from '../checks/discover.js';
import { rewrittenChecks } from './rewrites.js';
import { changedSettings } from './settings.js';
import { harmedTests } from './tests.js';
import type { TaskChange, TamperFinding } from './types.js';
import { FileTree } from '../file-tree.js';

export type { TamperFinding };

/** The ways in which a task may have made the checks easier to pass. Any of them calls for a second opinion. */
export async function detectTampering(work: TaskChange<PlanFiles>): Promise<TamperFinding[]> {
  if (!work.changed.length) return [];
  const change = {
    ...work,
    base: new FileTree(work.base),
    before: new FileTree(work.before),
    after: new FileTree(work.after),
  };
  const originals = await discoverChecks(change.base, change.folder);
  const [tests, checks, settings] = await Promise.all([
    harmedTests(change),
    rewrittenChecks(change, originals),
    changedSettings(change, originals.length + change.namedChecks.length > 0),
  ]);
  return [
    ...tests.map((detail): TamperFinding => ({ kind: 'tests', detail })),
    ...[...new Set([...checks, ...settings])].map((detail): TamperFinding => ({ kind: 'checks', detail })),
  ];
}
