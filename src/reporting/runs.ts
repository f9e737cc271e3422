import type { RunEvent } from '../run/events.js';
import { skimJournal } from '../run/journal.js';
import { DamagedRecord, type StoredRun } from '../run/store.js';
import type { RunStatus } from './status.js';

export interface RunListing extends Pick<
  RunStatus,
  'run' | 'state' | 'name' | 'branch' | 'workflowId' | 'done' | 'total' | 'startedAt' | 'damage'
> {
  repository: string;
}

type Progress = Pick<RunStatus, 'state' | 'done' | 'total' | 'damage'>;

/** While one of these is open, a run that ended as complete is not. */
const REQUESTS: RunEvent['type'][] = ['merge-requested', 'redo-requested', 'done-by-hand', 'proposed'];

export function toListing(run: StoredRun, { state, done, total, damage }: Progress): RunListing {
  const { id, name, branch, workflowId, createdAt, root } = run.manifest;
  return { run: id, state, name, branch, workflowId, done, total, startedAt: createdAt, repository: root, damage };
}

/** Most runs in a list are over and have whole records. Their ending says all, and their journal need not be replayed. */
export function readFinalProgress(run: StoredRun): Progress | undefined {
  const { types, last } = skimJournal(run.path('journal.jsonl')) ?? {};
  if (last?.type !== 'run-ended' || REQUESTS.some((type) => types?.has(type))) return undefined;
  try {
    run.readSettings();
  } catch (error) {
    if (error instanceof DamagedRecord) return undefined;
    throw error;
  }
  const { kind, done, total } = last.ending;
  return { state: kind, done, total, damage: [] };
}
