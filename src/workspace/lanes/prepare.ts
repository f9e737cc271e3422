// Gives a lane what a fresh clone would have after its set-up, without installing again for every commit.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { subtract } from '../../lib/lists.js';
import { digest } from '../../lib/text.js';
import { isDependencyPath } from '../path-rules.js';
import { isReachable, statIfThere } from './disk.js';
import type { Lane } from './lane.js';
import type { LanePool } from './pool.js';
import { findSetup, type Setup, type SetupCommand } from './setup/install-command.js';
import { withoutOwnScripts } from './setup/node-packages.js';

export interface LaneContents {
  /** What the lane is to hold. Git there shows it as uncommitted changes on `head`. */
  files: string;
  head: string;
}

/** Runs a set-up command, in another lane than the one being prepared if need be. Gives how it failed, if it did. */
export type RunSetup<Failure> = (lane: Lane, command: SetupCommand) => Promise<Failure | undefined>;

/** Gives the lane the commit's files and the user's, but does not look at its dependencies. */
export async function openLane(pool: LanePool, lane: Lane, { files, head }: LaneContents): Promise<void> {
  await lane.open(files, head, await pool.readUserFiles());
  lane.paths.checkedFolders = await pool.listCheckedFolders(files);
}

/** Leaves the lane with the commit's files, the user's, what set-up makes of them, and nothing else. */
export async function setUpLane<Failure>(
  pool: LanePool,
  lane: Lane,
  contents: LaneContents,
  run: RunSetup<Failure>,
): Promise<Failure | undefined> {
  const opening = openAndFindSetup(pool, lane, contents);
  if (lane.role === 'checks') pool.noteOpening(opening);
  const { setup, key } = await opening;
  let failure: Failure | undefined;
  if (!setup?.install) await lane.useInstall(undefined);
  else if (lane.role === 'final') failure = await runInstall(lane, setup, run);
  else failure = await useSharedInstall(pool, lane, { setup, key }, contents, run);

  const hasRun = lane.role === 'final' && setup?.repeatsInstall;
  if (failure || !setup?.generate || hasRun) return failure;
  failure = await run(lane, setup.generate);
  // What set-up changed must not be taken for an agent's work, nor be committed by a hook.
  if (lane.role === 'agents' || contents.files !== contents.head) await lane.dropVisibleChanges(contents.files);
  return failure;
}

async function openAndFindSetup(
  pool: LanePool,
  lane: Lane,
  contents: LaneContents,
): Promise<{ setup?: Setup; key: string }> {
  await openLane(pool, lane, contents);
  const setup = findSetup(lane.paths, pool.setupOverride);
  return { setup, key: setup?.install ? await computeInstallKey(lane, setup) : '' };
}

async function useSharedInstall<Failure>(
  pool: LanePool,
  lane: Lane,
  { setup, key }: { setup: Setup; key: string },
  contents: LaneContents,
  run: RunSetup<Failure>,
): Promise<Failure | undefined> {
  // A check's lane, such as the rehearsal's, may be about to make this install, which saves building a lane for it.
  if (lane.role === 'agents' && !pool.installs.has(key)) await pool.awaitOpenings();
  let failure: Failure | undefined;
  const installIn = async (clean: Lane): Promise<void> => {
    await clean.useInstall(undefined);
    // What an earlier commit's build left here is no part of the install.
    const caches = await clean.listAdded();
    // Its commands name the lane that they are for.
    const own = findSetup(clean.paths, pool.setupOverride) ?? setup;
    failure = await runInstall(clean, own, run);
    if (failure) return;
    const added = subtract(await clean.listAdded(), caches);
    await pool.installs.add(key, clean, own.repeatsInstall ? added.filter(isDependencyPath) : added);
    // This lane too takes a copy from the store.
    await openLane(pool, clean, contents);
  };
  const install = await pool.installs.obtain(key, () =>
    lane.role === 'checks'
      ? installIn(lane)
      : pool.borrow(contents.files, async (clean) => {
          await openLane(pool, clean, contents);
          await installIn(clean);
        }),
  );
  // An agent that is to mend the set-up keeps the packages that its lane had.
  if (install) await lane.useInstall(install);
  return failure;
}

/** The project's own scripts are held back, so that the install depends on the lockfile and not on the sources. */
async function runInstall<Failure>(
  lane: Lane,
  { install, manifests }: Setup,
  run: RunSetup<Failure>,
): Promise<Failure | undefined> {
  const { root } = lane;
  const originals = manifests
    .filter((path) => isReachable(root, path) && statIfThere(join(root, path))?.isFile())
    .map((path) => ({ path, content: readFileSync(join(root, path)) }));
  for (const { path, content } of originals) writeFileSync(join(root, path), withoutOwnScripts(content));
  const failure = install && (await run(lane, install));
  for (const { path, content } of originals) {
    if (!isReachable(root, path)) continue;
    rmSync(join(root, path), { force: true });
    writeFileSync(join(root, path), content);
  }
  return failure;
}

async function computeInstallKey({ git }: Lane, { fingerprint, sources }: Setup): Promise<string> {
  const globbing = git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
  return digest(
    fingerprint + (sources.length ? await globbing.run(['ls-files', '--stage', '--', ...sources]) : ''),
    16,
  );
}
