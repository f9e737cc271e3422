// Sets a run going on this machine: in this process, or in one in the background.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '../../lib/config/schema.js';
import { UsageError } from '../../lib/errors.js';
import { packageFile } from '../../lib/files.js';
import { tryLock, type Unlock } from '../../lib/lock.js';
import { spawnDetached } from '../../lib/process/detached.js';
import { startSupervisorEarly } from '../../lib/process/job.js';
import type { StoredRun } from '../../run/store.js';
import { assertRunnable, listBillingNotices } from '../../worker/assert-runnable.js';
import { Git } from '../../workspace/git/git.js';
import { attachToRun, type Dispatch, type Launched } from '../backend/backend.js';

export async function checkMachine(root: string, settings: Settings, branch?: string): Promise<string[]> {
  await assertRunnable(root, settings, branch);
  return listBillingNotices(settings);
}

export async function assertResumable(run: StoredRun): Promise<void> {
  const { root, branch } = run.manifest;
  if (run.journal.state.ending?.kind !== 'complete') return;
  if (!(await new Git(root).try(['show-ref', '--verify', `refs/heads/${branch}`])).ok)
    throw new UsageError(`Run ${run.id} is complete, and its branch is deleted. There is nothing to resume.`);
}

export async function launchHere(run: StoredRun, { temporal, notices, detach }: Dispatch): Promise<Launched> {
  const launched = attachToRun(run);
  if (detach) {
    run.journal.append(...notices.map((message) => ({ type: 'notice' as const, message })));
    await hostInBackground(run);
    return launched;
  }
  const unlock = await lockUnlessLive(run);
  if (!unlock) return launched;
  try {
    startSupervisorEarly();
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
