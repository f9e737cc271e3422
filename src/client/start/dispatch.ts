// Sets a stored run going: in this process, in the background or on a fleet.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { retryFailedTasks } from '../../activities/state/start.js';
import { packageFile } from '../../lib/files.js';
import { tryLock, type Unlock } from '../../lib/lock.js';
import type { Ending } from '../../run/event-parts.js';
import { pickRunSettings } from '../../run/run-settings.js';
import type { StoredRun, StoredSettings } from '../../run/store.js';
import type { Temporal } from '../../temporal/connect.js';
import { spawnDetached } from '../../lib/process/detached.js';
import { refreshRun } from '../find.js';
import { sendCommand } from '../steer.js';

/** With another of these, a task that has failed may well succeed, so it gets its attempts anew. */
const CONDITIONS = [
  'tool',
  'model',
  'agent_cmd',
  'checks',
  'setup',
  'attempts',
  'timeout',
  'idle_timeout',
  'check_timeout',
  'protect',
] as const;

export interface LaunchOptions {
  /** Hosts the worker in a background process, and not in this one. */
  detach?: boolean;
}

export interface Launched {
  run: StoredRun;
  /** The journal entry at which this launch begins, for `watchRun`. */
  from: number;
  /** Set when this process hosts the worker. Settles when none of the run's processes is left. */
  ended?: Promise<Ending>;
  /** Set with `ended`, which it brings about at once. */
  stop?: () => void;
}

export const attachToRun = (run: StoredRun): Launched => ({ run, from: run.journal.entries.length });

export async function changeSettings(run: StoredRun, { files, flags, settings }: StoredSettings): Promise<void> {
  await refreshRun(run);
  const before = run.readSettings().settings;
  if (JSON.stringify(before) === JSON.stringify(settings)) return;
  run.saveSettings({ files, flags });
  const { state } = run.journal;
  const differs = (key: keyof typeof settings): boolean =>
    JSON.stringify(before[key]) !== JSON.stringify(settings[key]);
  // Another clone knows only what it was given, so it leaves the other rules as they are.
  const changed = Object.entries(pickRunSettings(settings)).filter(([rule]) => differs(rule as keyof typeof settings));
  const rules = run.manifest.fleet ? { ...state.runSettings, ...Object.fromEntries(changed) } : undefined;
  await sendCommand(
    run,
    { type: 'settings-changed', rules },
    ...(CONDITIONS.some(differs) ? retryFailedTasks(state) : []),
  );
}

export async function dispatchRun(
  run: StoredRun,
  temporal: Temporal,
  notices: string[],
  { detach }: LaunchOptions,
): Promise<Launched> {
  await refreshRun(run);
  const launched = attachToRun(run);
  if (run.manifest.fleet) {
    await (await import('../fleet/start.js')).launchOnFleet(run, temporal, notices);
    return launched;
  }
  if (detach) {
    run.journal.append(...notices.map((message) => ({ type: 'notice' as const, message })));
    await hostInBackground(run);
    return launched;
  }
  const unlock = await lockUnlessLive(run);
  if (!unlock) return launched;
  try {
    const { ended, stop } = await (await import('../../worker/local-worker.js')).hostRun(run, temporal, notices);
    return { ...launched, ended: ended.finally(unlock), stop };
  } catch (error) {
    unlock();
    throw error;
  }
}

/** A command that only asks whether a worker lives holds the lock for an instant. */
async function lockUnlessLive(run: StoredRun): Promise<Unlock | undefined> {
  for (;;) {
    const unlock = tryLock(run.lockPath);
    if (unlock || run.hasLiveWorker()) return unlock;
    await sleep(5);
  }
}

async function hostInBackground(run: StoredRun): Promise<void> {
  const before = run.journal.state.started;
  const errors = run.path('worker.log');
  const child = spawnDetached(process.execPath, [packageFile('dist', 'cli', 'main.js'), 'resume', run.id], {
    cwd: run.manifest.root,
    env: process.env,
    log: errors,
  });
  while (run.journal.refresh().started === before) {
    if (child.exitCode !== null || child.signalCode)
      throw new Error(`The background worker ended at once. ${readFileSync(errors, 'utf8')}`);
    await sleep(20);
  }
}
