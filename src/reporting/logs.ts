import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../lib/errors.js';
import { plural } from '../lib/text.js';
import { getRecord } from '../run/run-state.js';
import type { StoredRun } from '../run/store.js';
import { isOnHold } from '../run/task-state.js';
import { buildHistory, type Attempt } from './attempt-history.js';
import { spanTitle } from './event-text.js';
import { isLive } from './status.js';
import { LogFollower, type LogLines } from './tail.js';
import { displayId, resolveTaskKey } from './task-names.js';

export interface LogOptions {
  /** Its id or key. The default is every task. */
  task?: string;
  attempt?: number;
  /** Go on while more may come. */
  follow?: boolean;
  signal?: AbortSignal;
}

export interface LogPiece extends LogLines {
  path: string;
  /** Names the task, the attempt and the agent or check. */
  title: string;
}

interface Log {
  log: string;
  title: string;
  at: number;
  isClosed: boolean;
}

const BYTES_PER_LOG = 1_000_000;
const LOGS_OF_A_WHOLE_RUN = 50;
const POLL_MS = 100;

/** A check that runs again on the same commit adds to the same file. */
const nameOfLog = ({ log, at }: Log): string => `${at} ${log}`;

/** Oldest first. Of a huge log it gives the end, and of a whole run the latest logs. */
export async function* readLogPieces(
  run: StoredRun,
  refresh: (run: StoredRun) => Promise<void>,
  { task, attempt, follow, signal }: LogOptions,
): AsyncGenerator<LogPiece> {
  await refresh(run);
  const key = task === undefined ? undefined : resolveTaskKey(run.journal.state, task);
  const first = logsOf(run, key, attempt);
  if (key !== undefined && attempt !== undefined && !first.length && !(follow && mayGrow(run, key, attempt))) {
    const made = buildHistory(run.journal).attempts.get(key)?.at(-1)?.number ?? 0;
    throw new UsageError(`${task} has no attempt ${attempt}: it has had ${plural(made, 'attempt')}.`);
  }
  const finished = new Set(first.slice(0, key === undefined ? -LOGS_OF_A_WHOLE_RUN : 0).map(nameOfLog));
  const tails = new Map<string, LogFollower>();

  for (let logs = first, read = run.journal.entries.length; ;) {
    const isLast = !follow || Boolean(signal?.aborted) || !mayGrow(run, key, attempt);
    await refresh(run);
    if (read < run.journal.entries.length) [logs, read] = [logsOf(run, key, attempt), run.journal.entries.length];
    for (const entry of logs) {
      if (finished.has(nameOfLog(entry))) continue;
      const { log, title, isClosed } = entry;
      const path = run.path(log);
      const tail = tails.get(log) ?? new LogFollower(path, BYTES_PER_LOG);
      const piece = tail.latest(isClosed || isLast);
      if (piece.lines.length || !tails.has(log)) yield { ...piece, path, title };
      tails.set(log, tail);
      if (isClosed) finished.add(nameOfLog(entry));
    }
    if (isLast) return;
    await sleep(POLL_MS, undefined, { signal }).catch(() => undefined);
  }
}

function mayGrow(run: StoredRun, key?: string, attempt?: number): boolean {
  if (!isLive(run)) return false;
  if (key === undefined) return true;
  const { state } = run.journal;
  const latest = buildHistory(run.journal).attempts.get(key)?.at(-1)?.number ?? 0;
  return state.tasks.get(key)?.done === false && !isOnHold(getRecord(state, key)) && latest <= (attempt ?? Infinity);
}

function logsOf(run: StoredRun, key?: string, number?: number): Log[] {
  const { attempts } = buildHistory(run.journal);
  return (key === undefined ? [...attempts.keys()] : [key])
    .flatMap((task) =>
      (attempts.get(task) ?? [])
        .filter((attempt) => number === undefined || attempt.number === number)
        .flatMap((attempt) => attemptLogs(attempt, displayId(run.journal.state, task))),
    )
    .sort((a, b) => a.at - b.at);
}

function attemptLogs({ number, spans, failure }: Attempt, handle: string): Log[] {
  const lead = `${handle}, attempt ${number}`;
  const logs = Array.from(new Map(spans.map((span) => [span.log, span])).values(), (span) => ({
    log: span.log,
    title: `${lead}, ${spanTitle(span)}`,
    at: span.startedAt,
    isClosed: span.endedAt !== undefined,
  }));
  // A hook has no span of its own.
  if (failure?.log && !logs.some(({ log }) => log === failure.log))
    logs.push({ log: failure.log, title: `${lead}, ${failure.cause}`, at: logs.at(-1)?.at ?? 0, isClosed: true });
  return logs;
}
