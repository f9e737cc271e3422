import { existsSync, statSync } from 'node:fs';
import { homePath } from '../lib/config/home.js';
import { UsageError } from '../lib/errors.js';
import { findRepositoryRoot } from '../lib/repository-root.js';
import { StoredRun, type DamagedManifest } from '../run/store.js';
import { loadBackend } from './backend/load.js';

/** The runs of every repository, newest first. */
export const allRuns = (): StoredRun[] => StoredRun.all();

/** This repository's runs, newest first. */
export function runsAt(cwd: string): StoredRun[] {
  const root = findRepositoryRoot(cwd);
  return StoredRun.all().filter(({ manifest }) => manifest.root === root);
}

/** The runs of every repository that cannot be opened. */
export function listDamagedRuns(): DamagedManifest[] {
  const damaged: DamagedManifest[] = [];
  StoredRun.all(undefined, (error) => damaged.push(error));
  return damaged;
}

/** Without its manifest, a run is known as this repository's by its tip. */
export async function findDamagedRunsAt(cwd: string): Promise<DamagedManifest[]> {
  const [damaged, root] = [listDamagedRuns(), findRepositoryRoot(cwd)];
  if (!damaged.length || !root) return [];
  const { Git, listRefs } = await import('../workspace/git/git.js');
  const tips = await listRefs(new Git(root), ...damaged.map(({ folder }) => folder.ref('tip')));
  return damaged.filter(({ folder }) => tips.has(folder.ref('tip')));
}

/** Also the fleet runs that other clones started. Asking origin takes time, so it needs a sign that there are some. */
export async function findAllRuns(cwd: string): Promise<StoredRun[]> {
  const known = runsAt(cwd);
  const [latest] = known;
  const hasCluster = Boolean(process.env.TEMPORAL_ADDRESS || process.env.TEMPORAL_PROFILE);
  const isLocal = latest && !(await loadBackend(latest.manifest)).isShared;
  if (isLocal && (!hasCluster || latest.hasLiveWorker())) return known;
  const others = (await findFleetRuns(cwd)).filter(({ id }) => !known.some((run) => run.id === id));
  return [...known, ...others].sort((a, b) => b.manifest.createdAt - a.manifest.createdAt);
}

async function findFleetRuns(cwd: string): Promise<StoredRun[]> {
  const root = findRepositoryRoot(cwd);
  return root ? (await loadBackend({ fleet: true })).discoverRuns(root) : [];
}

/** An older run must not pass for the latest because that one is damaged. */
async function findLatestRun(cwd: string): Promise<StoredRun | undefined> {
  const [latest] = await findAllRuns(cwd);
  for (const error of await findDamagedRunsAt(cwd)) {
    const { folder } = error;
    const begunBy = folder.journal.entries[0]?.events[0]?.at ?? statSync(folder.path('run.json')).mtimeMs;
    if (begunBy > (latest?.manifest.createdAt ?? 0)) throw error;
  }
  return latest;
}

/** The run with that id, or else this repository's latest. */
export async function findStoredRun(cwd: string, id?: string): Promise<StoredRun> {
  const run = id
    ? (StoredRun.find(id) ?? (await findFleetRuns(cwd)).find((run) => run.id === id))
    : await findLatestRun(cwd);
  if (run) return run;
  throw new UsageError(
    id
      ? `There is no run "${id}". \`ralph-temporal runs\` lists them.`
      : `This repository has no run. Begin one with \`ralph-temporal start\`.${describeKeptReports()}`,
  );
}

const describeKeptReports = (): string =>
  existsSync(homePath('reports')) ? ` The reports of cleaned runs are in ${homePath('reports')}.` : '';

/** Brings in what other machines have recorded, and gives the run's journal as it is now. */
export async function refreshRun(run: StoredRun): Promise<void> {
  await (await loadBackend(run.manifest)).refresh(run);
}
