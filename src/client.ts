export { findStoredRun, refreshRun, runsAt } from './client/find.js';
export { listRuns, reportOf, webUiOf } from './client/review.js';
export { readLogs, watchRun } from './client/watch.js';
export type { LogOptions, LogPiece } from './views/logs.js';
export type { RunListing } from './views/runs.js';
export type { Need } from './views/needs.js';
export { statusOf, type RunState, type RunStatus } from './views/status.js';
export type { TaskState, TaskStatus } from './views/task-status.js';
export type { WatchEvent, WatchOptions } from './views/watch.js';
