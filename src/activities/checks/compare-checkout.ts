// Finds out whether a check that is red in a lane would be green in the user's checkout, without running it there.
import { existsSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { readIfThere } from '../../lib/files.js';
import { listSome, subtract } from '../../lib/lists.js';
import { Git } from '../../workspace/git/git.js';
import { copyPath, isReachable, statIfThere } from '../../workspace/lanes/disk.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import { isDependencyPath, listEntries } from '../../workspace/path-rules.js';
import { listFailureIds } from './judge-check.js';
import { findRun, runChecks, type CheckNeeds, type CheckRequest, type CheckRun } from './run-checks.js';

/** A larger folder is data or a cache, and copying it could fill the disk. */
const LARGEST_COPY_KB = 2_000_000;

/** Such a check enters a container that is already running, which would hold the checkout's files. */
const ENTERS_CONTAINER = /\bdocker[ -]compose\b.*\bexec\b/;
const STARTS_CONTAINER = /\bdocker[ -]compose\b.*\b(up|run)\b/;

/** How checks went in a lane that was made like the checkout. */
export interface Comparison {
  runs: CheckRun[];
  added: Added;
}

/** Undefined where there is no checkout, as on a fleet's worker. */
export async function runLikeCheckout(run: CheckNeeds, request: CheckRequest): Promise<Comparison | undefined> {
  const { checkout } = run.lanes;
  if (!checkout) return undefined;
  let added: Added = { lacking: [], replaced: [], neighbours: [] };
  const afterSetUp = async (lane: Lane): Promise<void> => void (added = await makeLikeCheckout(lane, checkout));
  const { runs } = await run.lanes.borrowNew((lane) => runChecks(run, lane, { ...request, afterSetUp }));
  return { runs, added };
}

/** The cause and what to do, if the lane is at fault for one of the red checks. */
export function findLaneFault(run: CheckNeeds, reds: CheckRun[], comparison?: Comparison): string | undefined {
  const blame = ({ check, log }: CheckRun, cause: string): string =>
    `The check \`${check.name}\` cannot pass in a lane, the working copy where the run checks a commit. ${cause} Its output is in ${run.stored.path(log)}.`;

  const entering = reds.find(
    ({ check: { steps } }) =>
      steps.some((step) => ENTERS_CONTAINER.test(step)) && !steps.some((step) => STARTS_CONTAINER.test(step)),
  );
  if (entering)
    return blame(
      entering,
      'It enters a running container, and each lane has a Compose project of its own. Name a check that uses `docker compose run --rm`, with --check.',
    );
  // The comparison runs in the sandbox too, so it would take this for an old failure.
  const refused = reds.find(({ refusal }) => refusal);
  if (refused) return blame(refused, `${refused.refusal} If that is not why it fails, go on with --allow-red.`);
  if (!comparison) return undefined;

  const { runs, added } = comparison;
  const worse = reds.find((red) => isBetter(findRun(runs, red), red));
  return worse && blame(worse, explain(added, readIfThere(run.stored.path(worse.log))?.toString() ?? ''));
}

function isBetter(likeCheckout: CheckRun | undefined, inLane: CheckRun): boolean {
  if (!likeCheckout?.report) return likeCheckout !== undefined;
  const [theirs, ours] = [listFailureIds(likeCheckout.report), listFailureIds(inLane.report)];
  return theirs !== undefined && ours !== undefined && theirs.length < ours.length && !subtract(theirs, ours).length;
}

interface Added {
  /** Paths of the checkout that the lane did not have, and those of which it had its own. */
  lacking: string[];
  replaced: string[];
  /** The names of what lies beside the checkout. */
  neighbours: string[];
}

/** Gives the lane copies of all that git does not track in the checkout, and links to what lies beside it. */
async function makeLikeCheckout(lane: Lane, checkout: string): Promise<Added> {
  const added: Added = { lacking: [], replaced: [], neighbours: [] };
  const untracked = await new Git(checkout).list(['ls-files', '-z', '--others', '--directory']);
  for (const path of untracked.map((each) => each.replace(/\/$/, ''))) {
    const { stdout } = await execa('du', ['-sk', join(checkout, path)], { reject: false });
    if (lane.copied.includes(path) || !(parseInt(stdout) <= LARGEST_COPY_KB) || !isReachable(lane.root, path)) continue;
    const kind = existsSync(join(lane.root, path)) ? 'replaced' : 'lacking';
    // What cannot be read, such as a database's volume, is nothing that a check reads either.
    await copyPath(join(checkout, path), join(lane.root, path)).then(
      () => added[kind].push(path),
      () => undefined,
    );
  }
  for (const { name } of listEntries(dirname(checkout))) {
    const link = join(dirname(lane.root), name);
    if (statIfThere(link)) continue;
    symlinkSync(join(dirname(checkout), name), link);
    added.neighbours.push(name);
  }
  return added;
}

/** What the failing check's own output mentions is the likeliest cause. */
function explain({ lacking, replaced, neighbours }: Added, output: string): string {
  const outside = neighbours.filter((name) => output.includes(`../${name}`));
  const mentioned = lacking.filter((path) => output.includes(basename(path)) && !isDependencyPath(path));
  const paths = mentioned.length || outside.length ? mentioned : lacking;
  if (paths.length) {
    const list = JSON.stringify(paths.slice(0, 5)).replaceAll('","', '", "');
    return `It passes with files that your checkout has and git does not: ${listSome(paths)}. Commit what it needs, have \`setup\` make it, or add \`copy = ${list}\` to .ralph.toml.`;
  }
  if (replaced.length && !outside.length)
    return `It passes with your checkout's own ${listSome(replaced)}, which a new install does not give. Declare what is missing and commit the lockfile, or name a \`setup\` in .ralph.toml that installs it.`;
  const what = outside.length ? outside.map((name) => `../${name}`).join(', ') : 'something';
  return `It needs ${what} from beside your repository. Bring that into the repository, or have the check reach it by an absolute path, with --check.`;
}
