// What `start` and `resume` share: giving a stored run other settings, and setting it going.
import { retryFailedTasks } from '../../activities/state/start.js';
import { pickRunSettings } from '../../run/run-settings.js';
import type { StoredRun, StoredSettings } from '../../run/store.js';
import type { Dispatch, Launched } from '../backend/backend.js';
import { loadBackend } from '../backend/load.js';
import { refreshRun } from '../find.js';
import { sendCommand } from '../steer.js';

/** With another of these, a task that has failed may well succeed, so it gets its attempts anew. */
const CONDITIONS = [
  'tool',
  'model',
  'models',
  'agent_cmd',
  'checks',
  'setup',
  'attempts',
  'timeout',
  'idle_timeout',
  'check_timeout',
  'protect',
  'sandbox',
] as const;

export async function changeSettings(run: StoredRun, { files, flags, settings }: StoredSettings): Promise<void> {
  await refreshRun(run);
  const before = run.readSettings().settings;
  run.saveSettings({ files, flags });
  if (JSON.stringify(before) === JSON.stringify(settings)) return;
  const { state } = run.journal;
  const differs = (key: keyof typeof settings): boolean =>
    JSON.stringify(before[key]) !== JSON.stringify(settings[key]);
  // Another clone knows only what it was given, so it leaves the other settings as they are.
  const changed = Object.entries(pickRunSettings(settings)).filter(([name]) => differs(name as keyof typeof settings));
  // Only a run whose workers cannot read this machine's files has its settings in the journal.
  const rules = state.runSettings && { ...state.runSettings, ...Object.fromEntries(changed) };
  await sendCommand(
    run,
    { type: 'settings-changed', rules },
    ...(CONDITIONS.some(differs) ? retryFailedTasks(state) : []),
  );
}

export async function dispatchRun(run: StoredRun, how: Dispatch): Promise<Launched> {
  await refreshRun(run);
  return (await loadBackend(run.manifest)).dispatch(run, how);
}
