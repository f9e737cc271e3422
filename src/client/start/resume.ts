import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { prepareHome } from '../../lib/config/home.js';
import type { RawSettings } from '../../lib/config/schema.js';
import { readSettingsFiles, withFlags } from '../../lib/config/settings.js';
import { UsageError } from '../../lib/errors.js';
import type { StoredRun, StoredSettings } from '../../run/store.js';
import { findTemporal } from '../../temporal/connect.js';
import { Git } from '../../workspace/git/git.js';
import { attachToRun, type Launched, type LaunchOptions } from '../backend/backend.js';
import { loadBackend } from '../backend/load.js';
import { sendCommand } from '../steer.js';
import { changeSettings, dispatchRun } from './dispatch.js';
import { mergeFlags } from './kept-flags.js';

export interface ResumeOptions extends LaunchOptions {
  /** Laid over those that the run has: a higher budget, another tool. `null` drops one. */
  settings?: RawSettings;
}

/** Carries on a run that was paused, stopped or cut off. With a live worker, that worker goes on. */
export async function resumeRun(
  run: StoredRun,
  { settings: given = {}, detach }: ResumeOptions = {},
): Promise<Launched> {
  const { root, branch } = run.manifest;
  if (!existsSync(root)) throw new UsageError(`The repository of run ${run.id} is no longer at ${root}.`);
  const backend = await loadBackend(run.manifest);
  await backend.refresh(run);
  await backend.assertResumable(run);
  const resumed = await readSettingsAnew(run, backend.defaultSettings, given);
  const notices = await backend.checkMachine(root, resumed.settings, branch);

  prepareHome();
  await changeSettings(run, resumed);
  if (run.journal.state.paused) await sendCommand(run, { type: 'resumed' });
  if (run.hasLiveWorker()) return attachToRun(run);
  return dispatchRun(run, { temporal: await findTemporal(resumed.settings, { start: true }), notices, detach });
}

async function readSettingsAnew(run: StoredRun, defaults: RawSettings, given: RawSettings): Promise<StoredSettings> {
  const { root, folder, branch } = run.manifest;
  const stored = run.readSettings();
  // Another branch may have other settings, or none.
  const isOnBranch = (await new Git(root).try(['branch', '--show-current'])).stdout === branch;
  const files = isOnBranch ? { ...defaults, ...readSettingsFiles([join(root, folder), root]) } : stored.files;
  const flags = mergeFlags(stored.flags, given);
  return { files, flags, settings: withFlags(files, flags) };
}
