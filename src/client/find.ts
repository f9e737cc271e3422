import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../lib/errors.js';
import { StoredRun } from '../run/store.js';

/** The nearest folder at or above `cwd` that is a repository's root. */
export function findRepositoryRoot(cwd: string): string | undefined {
  for (let folder = realpathSync(cwd); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** The runs of every repository, newest first. */
export const allRuns = (): StoredRun[] => StoredRun.all();

/** This repository's runs, newest first. */
export function runsAt(cwd: string): StoredRun[] {
  const root = findRepositoryRoot(cwd);
  return StoredRun.all().filter(({ manifest }) => manifest.root === root);
}

/** Also the fleet runs that other clones started. Asking origin takes time, so it needs a sign that there are some. */
export async function findAllRuns(cwd: string): Promise<StoredRun[]> {
  const known = runsAt(cwd);
  const [latest] = known;
  const hasCluster = Boolean(process.env.TEMPORAL_ADDRESS || process.env.TEMPORAL_PROFILE);
  if (latest && !latest.manifest.fleet && (!hasCluster || latest.hasLiveWorker())) return known;
  const others = (await findFleetRuns(cwd)).filter(({ id }) => !known.some((run) => run.id === id));
  return [...known, ...others].sort((a, b) => b.manifest.createdAt - a.manifest.createdAt);
}

async function findFleetRuns(cwd: string): Promise<StoredRun[]> {
  const root = findRepositoryRoot(cwd);
  return root ? (await import('./fleet/remote-runs.js')).discoverRuns(root) : [];
}

/** The run with that id, or else this repository's latest. */
export async function findStoredRun(cwd: string, id?: string): Promise<StoredRun> {
  const run = id
    ? (StoredRun.find(id) ?? (await findFleetRuns(cwd)).find((run) => run.id === id))
    : (await findAllRuns(cwd))[0];
  if (run) return run;
  throw new UsageError(
    id
      ? `There is no run "${id}". \`ralph-temporal runs\` lists them.`
      : 'This repository has no run yet. Begin one with `ralph-temporal start`.',
  );
}

/** Brings in what other machines have recorded, and gives the run's journal as it is now. */
export async function refreshRun(run: StoredRun): Promise<void> {
  run.journal.refresh();
  if (run.manifest.fleet) await (await import('./fleet/remote-runs.js')).pullNow(run);
}
