import { existsSync } from 'node:fs';
import { prepareHome } from '../../lib/config/home.js';
import type { RawSettings } from '../../lib/config/schema.js';
import { overlay, readSettingsFiles, withFlags } from '../../lib/config/settings.js';
import { UsageError } from '../../lib/errors.js';
import { startSupervisorEarly } from '../../lib/process/job.js';
import { FLEET_DEFAULTS } from '../../run/run-settings.js';
import type { StoredRun } from '../../run/store.js';
import { findTemporal } from '../../temporal/connect.js';
import { assertRunnable, listBillingNotices } from '../../worker/assert-runnable.js';
import { Git } from '../../workspace/git/git.js';
import { refreshRun } from '../find.js';
import { sendCommand } from '../steer.js';
import { attachToRun, changeSettings, dispatchRun, type Launched, type LaunchOptions } from './dispatch.js';
import { settingsFolders } from './preflight.js';

export interface ResumeOptions extends LaunchOptions {
  /** Laid over those that the run has: a higher budget, another tool. */
  settings?: RawSettings;
}

/** Carries on a run that was paused, stopped or cut off. With a live worker, that worker goes on. */
export async function resumeRun(run: StoredRun, options: ResumeOptions = {}): Promise<Launched> {
  const { root, branch, fleet } = run.manifest;
  if (!existsSync(root)) throw new UsageError(`The repository of run ${run.id} is no longer at ${root}.`);
  await refreshRun(run);
  const git = new Git(root);
  if (
    run.journal.state.ending?.kind === 'complete' &&
    !fleet &&
    !(await git.try(['show-ref', '--verify', `refs/heads/${branch}`])).ok
  ) {
    throw new UsageError(`Run ${run.id} is complete, and its branch is deleted. There is nothing to resume.`);
  }
  const stored = run.readSettings();
  const flags = overlay(stored.flags, options.settings ?? {});
  // Another branch may have other settings, or none.
  const isOnBranch = (await git.try(['branch', '--show-current'])).stdout === branch;
  const files = isOnBranch
    ? { ...(fleet && FLEET_DEFAULTS), ...readSettingsFiles(settingsFolders(run)) }
    : stored.files;
  const settings = withFlags(files, flags);
  if (!fleet) await assertRunnable(root, settings, branch);

  prepareHome();
  await changeSettings(run, { files, flags, settings });
  if (run.journal.state.paused) await sendCommand(run, { type: 'resumed' });
  if (run.hasLiveWorker()) return attachToRun(run);
  if (!fleet && !options.detach) startSupervisorEarly();
  return dispatchRun(
    run,
    await findTemporal(settings, { start: true }),
    fleet ? [] : listBillingNotices(settings),
    options,
  );
}
