import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findSecret } from '../../lib/secrets/discover.js';
import { shareSubmoduleCommits } from './setup/submodules.js';
import { isSecretPath } from '../path-rules.js';
import { readIfThere } from '../../lib/files.js';
import { readGitTraces, type GitTraces } from './agent-git.js';
import type { Difference, Lane } from './lane.js';
import type { Change, Repository } from '../git/repository.js';

export interface SnapshotInput {
  base: string;
  /** What the lane held when the agent began, and which of those files had conflict markers. */
  files: string;
  conflicts: string[];
  message: string;
  sideCommitsRef: string;
  /** Where files that stay out of the commit are kept. */
  keep: string;
  secrets: string[];
  /** The plan and its like. Edits to them are dropped. */
  isLoopOwned(path: string): boolean;
  isProtected(path: string): boolean;
}

/** `key`: a file that is nothing but a secret. `secret`: one that has a secret in it. */
type Violation = 'paper' | 'protected' | 'key' | 'secret';

export interface Snapshot extends Change, Pick<GitTraces, 'unfinished' | 'sideCommits'> {
  changed: string[];
  conflicts: string[];
  /** What agents have made in the lane that git ignores. */
  ignored: string[];
  undecided: string[];
  withheld: { path: string; violation: Violation }[];
}

const LARGEST_SCANNED = 20_000_000;

/** Turns all that an agent left in its lane into one commit. Safe to repeat. */
export async function takeSnapshot(repository: Repository, lane: Lane, input: SnapshotInput): Promise<Snapshot> {
  if (!existsSync(lane.root)) await lane.rebuild(input.files);
  const { base, ignored, unmerged, unfinished, sideCommits } = await readGitTraces(
    repository,
    lane,
    input.base,
    input.sideCommitsRef,
  );
  const start = base === input.base ? input.files : base;
  if (lane.holds !== start) await lane.git.run(['read-tree', '--reset', start]);

  const accepted: Difference[] = [];
  const withheld: Snapshot['withheld'] = [];
  const differences = [...(await flattenedDifferences(lane, input.keep)), ...ignored];
  for (const difference of differences) {
    const violation = await findViolation(difference, repository, lane, input);
    if (!violation) accepted.push(difference);
    else withheld.push({ path: difference.path, violation });
    if (violation && violation !== 'paper' && difference.state !== 'deleted')
      keepCopy(lane, difference.path, input.keep);
  }
  const pathsOf = (isDeleted: boolean): string[] =>
    accepted.filter(({ state }) => (state === 'deleted') === isDeleted).map(({ path }) => path);
  await lane.stage(pathsOf(true), '--force-remove');
  await lane.stage(pathsOf(false));

  const [tree, madeIgnored] = await Promise.all([lane.git.run(['write-tree']), lane.ignoredWork.afterAgent()]);
  const changed = start === base ? accepted.map(({ path }) => path) : await repository.changedPaths(base, tree);
  const commit = changed.length ? await repository.commitTree(tree, base, input.message) : base;
  lane.markHolding(commit, !withheld.length);

  const submodules = pathsOf(false).filter((path) =>
    lstatSync(join(lane.root, path), { throwIfNoEntry: false })?.isDirectory(),
  );
  if (submodules.length) await shareSubmoduleCommits(lane.paths, submodules);
  const hasMarkers = (path: string): boolean =>
    /^(<{7}|>{7}) /m.test(readIfThere(join(lane.root, path))?.toString() ?? '');
  const conflicts = [...new Set([...input.conflicts, ...unmerged])].filter(hasMarkers);
  const undecided = input.conflicts.filter(
    (path) => !conflicts.includes(path) && !differences.some((touched) => touched.path === path),
  );
  return { commit, base, changed, conflicts, undecided, withheld, ignored: madeIgnored, unfinished, sideCommits };
}

/** A repository that a scaffolder left would be committed as a pointer to nowhere, so its `.git` is moved out. */
async function flattenedDifferences(lane: Lane, keep: string): Promise<Difference[]> {
  const differences = await lane.differences();
  const submodules = readIfThere(join(lane.root, '.gitmodules'))?.toString() ?? '';
  const declared = new Set([...submodules.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)].map(([, path]) => `${path}/`));
  const nested = differences.filter(({ path }) => path.endsWith('/') && !declared.has(path));
  if (!nested.length) return differences.map(({ path, state }) => ({ path: path.replace(/\/$/, ''), state }));
  for (const { path } of nested) {
    mkdirSync(join(keep, path), { recursive: true });
    renameSync(join(lane.root, path, '.git'), join(keep, path, '.git'));
  }
  return flattenedDifferences(lane, keep);
}

async function findViolation(
  { path, state }: Difference,
  repository: Repository,
  lane: Lane,
  input: SnapshotInput,
): Promise<Violation | undefined> {
  if (input.isLoopOwned(path)) return 'paper';
  if (input.isProtected(path)) return 'protected';
  if (state === 'deleted') return undefined;
  if (state === 'new' && isSecretPath(path)) return 'key';
  const text = scannedText(join(lane.root, path));
  for (const secret of findSecret(text, input.secrets)) {
    // What the repository already holds, such as a test's key, is not leaked by being used again.
    const isKnown = (await repository.git.try(['grep', '-qF', '-f', '-', input.base], longestLine(secret))).ok;
    if (!isKnown) return state === 'new' && text.trimStart().startsWith('-----BEGIN') ? 'key' : 'secret';
  }
  return undefined;
}

export function scannedText(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= LARGEST_SCANNED ? readFileSync(path, 'utf8') : '';
}

const longestLine = (text: string): string => text.split(/\r?\n/).reduce((a, b) => (b.length > a.length ? b : a));

function keepCopy(lane: Lane, path: string, keep: string): void {
  mkdirSync(dirname(join(keep, path)), { recursive: true });
  if (existsSync(join(lane.root, path)))
    cpSync(join(lane.root, path), join(keep, path), { recursive: true, verbatimSymlinks: true });
}
