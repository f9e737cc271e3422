import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../run/events.js';
import type { StoredRun } from '../run/store.js';
import { History, type Span } from './attempt-history.js';
import { mayHaveWorker } from './status.js';
import { LogFollower, readSize } from './tail.js';
import { getTaskName } from './task-names.js';

/** One line of an agent's or a check's log, made printable. */
export interface OutputEvent {
  type: 'output';
  at: number;
  task: string;
  attempt: number;
  source: 'agent' | 'check';
  text: string;
  /** How much came before this line too fast to be streamed. The log has it. */
  skippedBytes?: number;
}

/** An event that has a `task` also has that task's `id` and `title`. */
export type WatchEvent = (RunEvent | OutputEvent) & { id?: string; title?: string };

export interface WatchOptions {
  /** The index of the first journal entry to give. The default is 0, the run's beginning. */
  from?: number;
  signal?: AbortSignal;
}

const POLL_MS = 100;
const WORKER_POLL_MS = 500;
const BYTES_PER_POLL = 32 * 1024;

/** Ends after `run-ended`, once the signal is aborted, or when a local run's worker is gone; never with events unread. */
export async function* watchJournal(
  run: StoredRun,
  refresh: (run: StoredRun) => Promise<void>,
  { from = 0, signal }: WatchOptions,
): AsyncGenerator<WatchEvent> {
  const { entries } = run.journal;
  const history = new History();
  const tails = new Map<Span, LogFollower>();
  const named = (event: RunEvent | OutputEvent): WatchEvent =>
    'task' in event && event.task ? { ...event, ...getTaskName(run.journal.state, event.task) } : event;

  function* drain(span: Span, tail: LogFollower): Generator<WatchEvent> {
    const { task, attempt, step, endedAt } = span;
    const { lines, skippedBytes } = tail.latest(endedAt !== undefined);
    const source = step === 'check' ? 'check' : 'agent';
    for (const [index, text] of lines.entries()) {
      const leap = !index && skippedBytes ? { skippedBytes } : {};
      yield named({ type: 'output', at: endedAt ?? Date.now(), task, attempt, source, text, ...leap });
    }
  }

  await refresh(run);
  for (const { events } of entries.slice(0, from)) for (const event of events) history.apply(event, run.journal.state);
  for (const span of history.open.values()) {
    const log = run.path(span.log);
    tails.set(span, new LogFollower(log, BYTES_PER_POLL, readSize(log)));
  }

  for (let next = from, hasEnded = false, workerSeenAt = 0; ;) {
    // Asked before the journal is read, so that a worker's last words are not missed.
    let isLast = Boolean(signal?.aborted);
    if (Date.now() - workerSeenAt >= WORKER_POLL_MS) {
      isLast ||= !mayHaveWorker(run);
      workerSeenAt = Date.now();
    }
    await refresh(run);

    for (; next < entries.length; next++) {
      for (const event of entries[next]?.events ?? []) {
        history.apply(event, run.journal.state);
        for (const [span, tail] of tails) {
          if (span.endedAt !== undefined || event.type === 'run-ended') yield* drain(span, tail);
          if (span.endedAt !== undefined) tails.delete(span);
        }
        const span = 'job' in event ? history.open.get(event.task) : undefined;
        if (span && !tails.has(span)) tails.set(span, new LogFollower(run.path(span.log), BYTES_PER_POLL));
        if (event.type === 'run-started' || event.type === 'run-ended') hasEnded = event.type === 'run-ended';
        yield named(event);
      }
    }
    if (hasEnded) return;
    for (const [span, tail] of tails) yield* drain(span, tail);
    if (isLast) return;
    await sleep(POLL_MS, undefined, { signal }).catch(() => undefined);
  }
}
