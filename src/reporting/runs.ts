import type { Ending } from '../run/events.js';
import { parseEntry } from '../run/journal.js';
import type { StoredRun } from '../run/store.js';
import { statusOf, type RunStatus } from './status.js';
import { readLastLines } from './tail.js';

export interface RunListing extends Pick<
  RunStatus,
  'run' | 'state' | 'name' | 'branch' | 'workflowId' | 'done' | 'total' | 'startedAt'
> {
  repository: string;
}

export function toListing(run: StoredRun): RunListing {
  const { id, name, branch, workflowId, createdAt, root } = run.manifest;
  const ending = recentEnding(run);
  const { state, done, total } = ending ? { ...ending, state: ending.kind } : statusOf(run);
  return { run: id, state, name, branch, workflowId, done, total, startedAt: createdAt, repository: root };
}

/** Spares reading the whole journal of a run that has ended. A few notices may follow the ending. */
function recentEnding(run: StoredRun): Ending | undefined {
  const last = readLastLines(run.path('journal.jsonl'), 20)
    .flatMap((line) => parseEntry(line)?.events ?? [])
    .findLast(({ type }) => type === 'run-ended' || type === 'run-started');
  return last?.type === 'run-ended' ? last.ending : undefined;
}
