// Saves what an agent left in its lane, and names to the user whatever is not in its commit.
import { basename, posix } from 'node:path';
import { PROJECT_SETTINGS } from '../../lib/config/settings.js';
import { listSome } from '../../lib/lists.js';
import { isPlanFile } from '../../plan/formats/file-names.js';
import type { AgentStart, Work } from '../../run/event-parts.js';
import type { StoredRun } from '../../run/store.js';
import { summarizePaths } from '../../workspace/lanes/ignored-files.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import { takeSnapshot, type Snapshot, type Violation } from '../../workspace/lanes/snapshot.js';
import { isBuildOutput, isWithin } from '../../workspace/path-rules.js';
import { protectedPaths } from '../commit/protected-paths.js';
import type { Needs } from '../services.js';

export type SaveNeeds = Needs<'stored' | 'recorder' | 'readSettings' | 'redactor' | 'repository' | 'backend' | 'plans'>;

export interface AgentInLane {
  key: string;
  job: string;
  start: AgentStart;
  lane: Lane;
}

const PATHS_NAMED = 10;

export const WITHHELD_BECAUSE: Record<Violation, string> = {
  'loop-owned': 'only you and the loop may edit it',
  protected: 'it is protected',
  key: 'it holds a secret',
  secret: 'it holds a secret',
  large: 'it is over 100 MB, which git hosts refuse',
};

/** Where an attempt's files are kept that no commit holds and that its task's next attempt gets. */
export const uncommittedFolder = (stored: StoredRun, key: string, { ref }: Pick<Work, 'ref'>): string =>
  stored.path('kept', key, `${basename(ref)}-uncommitted`);

export async function saveWork(run: SaveNeeds, agent: AgentInLane, ref: string): Promise<Snapshot> {
  const { key } = agent;
  const snapshot = await snapshotTo(run, agent, ref);
  const tell = (message: string): void => run.recorder.noticeOnce(`${key}: ${message}`, { droppedFrom: key });

  const groups = new Map<string, string[]>();
  for (const { path, violation, keptIn } of snapshot.withheld) {
    const why = `as ${WITHHELD_BECAUSE[violation]}${keptIn ? `. The agent's version is in ${keptIn}` : ''}`;
    groups.set(why, [...(groups.get(why) ?? []), path]);
  }
  for (const [why, paths] of groups) tell(`the change to ${listPaths(paths)} is left out of the commit, ${why}`);
  // Build output is saved like the rest, but nobody needs telling that it is not committed.
  if (snapshot.ignored.some((path) => !isBuildOutput(path) || /(^|\/)src\//.test(path)))
    tell(`git ignores ${listPaths(snapshot.ignored)}. A copy is in ${uncommittedFolder(run.stored, key, { ref })}`);
  if (snapshot.sideCommits)
    tell(`what the agent stashed or left on another branch is kept under ${snapshot.sideCommits}/`);
  return snapshot;
}

/** After a power cut any file that the agent wrote may be cut short. They are kept for the user, and no task builds on them. */
export async function saveDamagedWork(run: SaveNeeds, agent: AgentInLane): Promise<void> {
  const { key, job, start } = agent;
  const ref = run.stored.ref('strays', key, `${job}-before-restart`);
  const { commit, base } = await snapshotTo(run, agent, ref);
  const isEmpty = commit === base && start.files === start.base;
  if (isEmpty) return run.backend.deleteRefs([ref]);
  run.recorder.noticeOnce(
    `${key}: its lane did not survive a restart of the machine intact, so the attempt begins again. What was left of its files is kept as ${ref}`,
  );
}

async function snapshotTo(run: SaveNeeds, { key, job, start, lane }: AgentInLane, ref: string): Promise<Snapshot> {
  const { planPaths, folder } = run.stored.manifest;
  const plan = await run.plans.readAt(start.base);
  const ours = [planPaths.progress, planPaths.prompt, PROJECT_SETTINGS, posix.join(folder, PROJECT_SETTINGS)];
  const snapshot = await takeSnapshot(run.repository, lane, {
    ...start,
    keep: run.stored.path('kept', key, job),
    carryOver: uncommittedFolder(run.stored, key, { ref }),
    message: `wip: ${key}, attempt ${start.attempt}`,
    sideCommitsRef: run.stored.ref('strays', key, job),
    secrets: run.redactor.certainValues,
    isLoopOwned: (path) => ours.some((own) => own && isWithin(own, path)) || isPlanFile(plan, path),
    isProtected: protectedPaths(run.readSettings().protect, folder),
  });
  await run.backend.saveRef(ref, snapshot.commit);
  for (const [sideRef, commit] of snapshot.sideCommits ? await run.repository.listRefs(snapshot.sideCommits) : [])
    await run.backend.saveRef(sideRef, commit);
  return snapshot;
}

const listPaths = (paths: string[]): string => listSome(summarizePaths(paths), PATHS_NAMED);
