import { readLogPieces, type LogOptions, type LogPiece } from '../reporting/logs.js';
import { watchJournal, type WatchEvent, type WatchOptions } from '../reporting/watch.js';
import type { StoredRun } from '../run/store.js';
import { refreshRun } from './find.js';

/** A run's events in order, with the output of its agents and checks, until the run ends or its worker is gone. */
export const watchRun = (run: StoredRun, options: WatchOptions = {}): AsyncIterable<WatchEvent> =>
  watchJournal(run, refreshRun, options);

/** What a run's agents and checks printed, log by log. */
export const readLogs = (run: StoredRun, options: LogOptions = {}): AsyncIterable<LogPiece> =>
  readLogPieces(run, refreshRun, options);
