// The library's entry, and the only way from a command to a run.
import { lazily } from './lib/lazily.js';

export { allRuns, findDamagedRunsAt, findStoredRun, listDamagedRuns, refreshRun, runsAt } from './client/find.js';
export { catchUpWithFleet, fleetWorkers, listRuns, reportOf, webUiOf } from './client/inspect.js';
export { findKeptReport } from './client/kept-reports.js';
export { readLogs, watchRun } from './client/watch.js';
export type { LogOptions, LogPiece } from './reporting/logs.js';
export { describeUnmetRequest } from './reporting/outcome.js';
export type { RunListing } from './reporting/runs.js';
export type { ActionItem as Need } from './reporting/action-items.js';
export { isLive, statusOf, type RunPhase as RunState, type RunStatus } from './reporting/status.js';
export type { TaskStatus, TaskStatusName as TaskState } from './reporting/task-status.js';
export type { WatchEvent, WatchOptions } from './reporting/watch.js';
export { approveTask, pauseRun, retryTask, skipTask, steerRun } from './client/steer.js';
export type { Launched } from './client/backend/backend.js';
export type { StartOptions } from './client/start/start.js';
export type { ResumeOptions } from './client/start/resume.js';
export type { Ending } from './run/event-parts.js';
export { DamagedManifest, type StoredRun } from './run/store.js';
export { UsageError } from './lib/errors.js';

// What needs git, a plan's parser or Temporal is loaded on first use, so that looking at a run is quick.
export const startRun = lazily(async () => (await import('./client/start/start.js')).startRun);
export const previewRun = lazily(async () => (await import('./client/start/dry-run.js')).previewRun);
export const resumeRun = lazily(async () => (await import('./client/start/resume.js')).resumeRun);
export const redoTask = lazily(async () => (await import('./client/decide.js')).redoTask);
export const markTaskDone = lazily(async () => (await import('./client/decide.js')).markTaskDone);
export const acceptProposals = lazily(async () => (await import('./client/decide.js')).acceptProposals);
export const syncRun = lazily(async () => (await import('./client/merge.js')).syncRun);
export const mergeRun = lazily(async () => (await import('./client/merge.js')).mergeRun);
export const stopRun = lazily(async () => (await import('./client/stop.js')).stopRun);
export const cleanRun = lazily(async () => (await import('./client/clean.js')).cleanRun);
export const stopDamagedRun = lazily(async () => (await import('./client/damaged-runs.js')).stopDamagedRun);
export const cleanDamagedRun = lazily(async () => (await import('./client/damaged-runs.js')).cleanDamagedRun);
export const startFleetWorker = lazily(async () => (await import('./worker/fleet-worker.js')).startFleetWorker);
