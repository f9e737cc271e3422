import { statSync } from 'node:fs';
import { buildHistory } from '../reporting/attempt-history.js';
import { HEARTBEAT_MS } from './heartbeat.js';
import type { Needs } from './services.js';
import { shortenCommand } from './state/ui-labels.js';

/** Time for git and for copying files, between two processes. */
const MARGIN_MS = 15 * 60_000;

/** What a heartbeat shows of the agent or the check that a task is running. */
export interface HeartbeatProgress {
  running?: string;
  seconds?: number;
  outputBytes?: number;
  log?: string;
}

export function readProgress({ stored, redactor }: Needs<'stored' | 'redactor'>, task: string): HeartbeatProgress {
  const span = buildHistory(stored.journal).open.get(task);
  if (!span) return {};
  return {
    running: shortenCommand(redactor.redact(span.name)),
    seconds: Math.round((Date.now() - span.startedAt) / 1000),
    outputBytes: statSync(stored.path(span.log), { throwIfNoEntry: false })?.size,
    log: span.log,
  };
}

/**
 * Gives a function to call at each heartbeat, which says whether the activity hangs. Every process has a time limit,
 * so something is wrong when for longer than any of them no process has begun or ended and nothing was recorded.
 * It counts calls and not the clock's time, which would go on while a laptop sleeps.
 */
export function watchForHang(run: Needs<'stored' | 'readSettings'>): () => boolean {
  const { timeout, check_timeout: checkTimeout, setup_timeout: setupTimeout } = run.readSettings();
  const longestQuietMs = Math.max(timeout, checkTimeout, setupTimeout) + MARGIN_MS;
  let lastSeen = '';
  let quietMs = 0;
  return () => {
    const jobs = statSync(run.stored.path('jobs'), { throwIfNoEntry: false });
    const seen = `${run.stored.journal.entries.length} ${jobs?.mtimeMs}`;
    quietMs = seen === lastSeen ? quietMs + HEARTBEAT_MS : 0;
    lastSeen = seen;
    return quietMs > longestQuietMs;
  };
}
