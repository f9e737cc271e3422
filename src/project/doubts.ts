import type { PlanFiles } from '../plan/types.js';
import { checksIn } from './checks.js';
import { rewrittenChecks } from './doubts/rewrites.js';
import { changedSettings } from './doubts/settings.js';
import { harmedTests } from './doubts/tests.js';
import type { Change, Doubt } from './doubts/types.js';
import { Tree } from './tree.js';

export type { Doubt };

/** The ways in which a task may have made the checks easier to pass. Any of them calls for a second opinion. */
export async function findDoubts(work: Change<PlanFiles>): Promise<Doubt[]> {
  if (!work.changed.length) return [];
  const change = { ...work, base: new Tree(work.base), before: new Tree(work.before), after: new Tree(work.after) };
  const originals = await checksIn(change.base, change.folder);
  const [tests, checks, settings] = await Promise.all([
    harmedTests(change),
    rewrittenChecks(change, originals),
    changedSettings(change, originals.length + change.namedChecks.length > 0),
  ]);
  return [
    ...tests.map((detail): Doubt => ({ kind: 'tests', detail })),
    ...[...new Set([...checks, ...settings])].map((detail): Doubt => ({ kind: 'checks', detail })),
  ];
}
