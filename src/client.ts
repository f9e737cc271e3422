// The library's entry, and the only way from a command to a run.
export { allRuns, findStoredRun, refreshRun, runsAt } from './client/find.js';
export { listRuns, reportOf, webUiOf } from './client/review.js';
export { readLogs, watchRun } from './client/watch.js';
export type { LogOptions, LogPiece } from './views/logs.js';
export type { RunListing } from './views/runs.js';
export type { Need } from './views/needs.js';
export { statusOf, type RunState, type RunStatus } from './views/status.js';
export type { TaskState, TaskStatus } from './views/task-status.js';
export type { WatchEvent, WatchOptions } from './views/watch.js';
export { approveTask, pauseRun, retryTask, skipTask, steerRun } from './client/guide.js';
export type { Launched } from './client/go.js';
export type { StartOptions } from './client/launch.js';
export type { ResumeOptions } from './client/resume.js';
export type { Ending } from './run/events.js';
export type { StoredRun } from './run/store.js';
export { UsageError } from './support/errors.js';

/** What needs git, a plan's parser or Temporal is loaded on first use, so that looking at a run is quick. */
const lazily =
  <Args extends unknown[], Result>(load: () => Promise<(...args: Args) => Promise<Result>>) =>
  async (...args: Args): Promise<Result> =>
    (await load())(...args);

export const startRun = lazily(async () => (await import('./client/launch.js')).startRun);
export const previewRun = lazily(async () => (await import('./client/preview.js')).previewRun);
export const resumeRun = lazily(async () => (await import('./client/resume.js')).resumeRun);
export const stopRun = lazily(async () => (await import('./client/stop.js')).stopRun);
export const cleanRun = lazily(async () => (await import('./client/clean.js')).cleanRun);
export const fleetWorkers = lazily(async () => (await import('./client/fleet.js')).fleetWorkers);
export const catchUpWithFleet = lazily(async () => (await import('./client/fleet-start.js')).catchUpWithFleet);
export const startFleetWorker = lazily(async () => (await import('./client/fleet-worker.js')).startFleetWorker);
