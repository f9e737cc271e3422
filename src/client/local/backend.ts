import { lazily } from '../../lib/lazily.js';
import { attachToRun, type ClientBackend } from '../backend/backend.js';

/** A run with one worker, on this machine. Commands and the worker share its journal's file. */
export const localBackend: ClientBackend = {
  isShared: false,
  discoverRuns: async () => [],
  refresh: async (run) => void run.journal.refresh(),
  send: async (run, ...commands) => run.journal.append(...commands),
  countWorkers: async () => undefined,
  stop: lazily(async () => (await import('./stop.js')).stopHere),
  // The worker moves the user's branch itself.
  catchUp: async () => undefined,
  locateBranches: async ({ manifest }, base) => [`refs/heads/${base}`, `refs/heads/${manifest.branch}`],
  removeShared: async () => undefined,

  defaultSettings: {},
  findTool: async (settings) => (await import('../../agents/choose.js')).chooseAgent(settings).tool,
  rejoin: async (run) => (run.hasLiveWorker() ? attachToRun(run) : undefined),
  findUnseenEnding: async () => undefined,
  checkMachine: lazily(async () => (await import('./start.js')).checkMachine),
  assertEditsVisible: () => undefined,
  assertResumable: lazily(async () => (await import('./start.js')).assertResumable),
  findSharedQueue: async () => undefined,
  dispatch: lazily(async () => (await import('./start.js')).launchHere),
};
