import type { StoredRun } from '../run/store.js';
import { statusOf, type RunStatus } from './status.js';

export interface RunListing extends Pick<
  RunStatus,
  'run' | 'state' | 'name' | 'branch' | 'workflowId' | 'done' | 'total' | 'startedAt' | 'damage'
> {
  repository: string;
}

export function toListing(run: StoredRun): RunListing {
  const { id, name, branch, workflowId, createdAt, root } = run.manifest;
  const { state, done, total, damage } = statusOf(run);
  return { run: id, state, name, branch, workflowId, done, total, startedAt: createdAt, repository: root, damage };
}
