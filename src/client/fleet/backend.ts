import { UsageError } from '../../lib/errors.js';
import { lazily } from '../../lib/lazily.js';
import { FLEET_DEFAULTS } from '../../run/run-settings.js';
import type { ClientBackend } from '../backend/backend.js';
import { countWorkers, discoverRuns, pullNow, removeFromRemote, sendToFleet } from './remote-runs.js';

/** A run that any number of workers serve. Its commits are on `origin`, and Temporal orders its journal. */
export const fleetBackend: ClientBackend = {
  isShared: true,
  discoverRuns,
  refresh: pullNow,
  send: sendToFleet,
  countWorkers,
  stop: lazily(async () => (await import('./stop.js')).stopFleet),
  catchUp: lazily(async () => (await import('./branches.js')).advanceOwnBranches),
  locateBranches: lazily(async () => (await import('./branches.js')).locateBranches),
  removeShared: removeFromRemote,

  defaultSettings: FLEET_DEFAULTS,
  findTool: async () => undefined,
  rejoin: lazily(async () => (await import('./start.js')).rejoinFleet),
  findUnseenEnding: lazily(async () => (await import('./start.js')).findUnseenEnding),
  checkMachine: async () => [],
  assertEditsVisible({ manifest: { branch } }, edited) {
    if (edited.length)
      throw new UsageError(
        `The workers cannot see your edits to ${edited.join(', ')}. Commit them and push ${branch} first.`,
      );
  },
  // The branch is on origin, whatever this clone has done with its own.
  assertResumable: async () => undefined,
  findSharedQueue: lazily(async () => (await import('./start.js')).findFleetQueue),
  dispatch: lazily(async () => (await import('./start.js')).launchOnFleet),
};
