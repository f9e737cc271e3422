// What can still be done with a run whose manifest is damaged.
import { rm } from 'node:fs/promises';
import { lanesPath } from '../lib/config/home.js';
import { UsageError } from '../lib/errors.js';
import { listOwned } from '../lib/process/kill-owned.js';
import { findRepositoryRoot } from '../lib/repository-root.js';
import type { RunFolder } from '../run/run-folder.js';
import { removeLanesFolder } from '../workspace/lanes/pool.js';
import type { Cleaning } from './clean.js';
import { findDamagedRunsAt } from './find.js';
import { assertAllEnded, endProcesses } from './local/stop.js';

const isRunning = (run: RunFolder): boolean =>
  run.hasLiveWorker() || Object.values(run.owners).some((owner) => listOwned(owner).length);

/** Names this repository's damaged runs. Refuses if one is still at work, since a new run would share its branch. */
export async function describeDamagedRuns(root: string): Promise<string[]> {
  const damaged = await findDamagedRunsAt(root);
  const running = damaged.find(({ folder }) => isRunning(folder))?.folder;
  if (running)
    throw new UsageError(
      `${running.path('run.json')} is damaged, and that run is still at work. End it with \`ralph-temporal stop ${running.id}\`.`,
    );
  return damaged.map(({ message }) => message);
}

export async function stopDamagedRun(run: RunFolder): Promise<void> {
  run.journal.append({ type: 'stop-requested' });
  await endProcesses(run);
  assertAllEnded(run);
}

/** Nothing tells what of its work has landed, so `confirm` is always asked, and its refs stay in its repository. */
export async function cleanDamagedRun(
  run: RunFolder,
  confirm: (unlanded: string[]) => Promise<boolean>,
  cwd = process.cwd(),
): Promise<Cleaning> {
  if (isRunning(run)) return 'unfinished';
  const lanes = lanesPath(run.path(), findRepositoryRoot(cwd) ?? run.path());
  if (!(await confirm([`perhaps in ${run.path()} and ${lanes}, since its run.json is damaged`]))) return 'kept';
  await removeLanesFolder(lanes);
  await rm(run.path(), { recursive: true, force: true });
  return 'removed';
}
