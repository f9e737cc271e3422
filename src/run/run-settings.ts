import type { RawSettings, Settings } from '../lib/config/schema.js';
import { withFlags } from '../lib/config/settings.js';
import { DamagedRecord, type StoredRun } from './store.js';

/** The settings that belong to a run. All others, and so every command and key, are each worker's own. */
const RUN_SETTINGS = [
  'attempts',
  'max_iterations',
  'budget',
  'token_budget',
  'parallel',
  'keep_going',
  'independent',
  'guess_order',
  'optional_tasks',
  'accept_proposals',
  'review',
  'approve_each',
  'pr',
  'protect',
  'commit_message',
] as const;

export const pickRunSettings = (settings: Settings): Partial<Settings> =>
  Object.fromEntries(RUN_SETTINGS.map((name) => [name, settings[name]]));

/** What a fleet run shows in place of an agent's name. */
export const FLEET_AGENT = "each worker's own";

/** A chain gains nothing from more, and a wide plan is bounded by the workers' lanes. */
export const FLEET_DEFAULTS: RawSettings = { parallel: 16 };

/** The settings in force. A limit that a fleet run does not have is missing from its own, and must not be a worker's. */
export function readSettingsInForce(stored: StoredRun): Settings {
  const { settings } = stored.readSettings();
  const { runSettings } = stored.journal.state;
  const noLimits = { max_iterations: undefined, budget: undefined, token_budget: undefined };
  if (!runSettings) return settings;
  // The journal comes from other machines, so it has no say in what is this one's own.
  const shared = Object.entries(runSettings).filter(([name]) => RUN_SETTINGS.some((known) => known === name));
  return { ...settings, ...noLimits, ...Object.fromEntries(shared) };
}

/** For showing or stopping a run, which can do with the defaults if its settings are damaged. */
export function readSettingsOrDefaults(stored: StoredRun): { settings: Settings; damage?: string } {
  try {
    return { settings: readSettingsInForce(stored) };
  } catch (error) {
    if (!(error instanceof DamagedRecord)) throw error;
    return { settings: withFlags({}, {}), damage: error.message };
  }
}
