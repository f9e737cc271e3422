import type { Linked } from '../../../plan/graph.js';

/** A task as it is written into the plan. A tracker's text goes only into values, so it can never become a field. */
export interface ImportedTask {
  id: string;
  title: string;
  description?: string;
  partOf?: string;
  design?: string;
  notes?: string;
  acceptanceCriteria: string[];
  priority?: number;
  dependsOn: string[];
  closes?: string[];
  optional?: true;
  manual?: true;
}

/** What a tracker holds. */
export interface Import {
  name: string;
  /** The open ones, in order. Each depends only on others of these, or on tasks that the plan has. */
  tasks: ImportedTask[];
  /** The ids of those that are closed there. */
  closed: string[];
  /** What was not taken, each with its reason. */
  leftOut: string[];
}

/** `inPlan` tells for each id that the plan has already whether it is done. */
export type Tracker = (inPlan: ReadonlyMap<string, boolean>) => Promise<Import>;

/** Takes out of `items` each one that waits for something outside them, and gives what it waits for. */
export function removeBlocked(
  items: Map<string, Pick<Linked, 'dependsOn'>>,
  isInPlan: (id: string) => boolean,
): Map<string, string> {
  const blockers = new Map<string, string>();
  for (let before = -1; before < blockers.size;) {
    before = blockers.size;
    for (const [id, { dependsOn }] of items) {
      const blocker = dependsOn.find((needed) => !items.has(needed) && !isInPlan(needed));
      if (blocker === undefined) continue;
      blockers.set(id, blocker);
      items.delete(id);
    }
  }
  return blockers;
}
