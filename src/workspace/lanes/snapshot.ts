import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { privateFolder, readIfThere } from '../../lib/files.js';
import { findSecret } from '../../lib/secrets/redact.js';
import type { Change, Repository } from '../git/repository.js';
import { listEntries } from '../path-rules.js';
import { readGitTraces, type GitTraces } from './agent-git.js';
import { copyPath, removePath, statIfThere } from './disk.js';
import { copyFiles, listIgnoredFiles } from './ignored-files.js';
import type { Difference } from './lane-index.js';
import type { Lane } from './lane.js';
import { holdsCredentials, scannedContent } from './secret-files.js';
import { shareSubmoduleCommits } from './setup/submodules.js';

export interface SnapshotInput {
  base: string;
  /** What the lane held when the agent began, and which of those files had conflict markers. */
  files: string;
  conflicts: string[];
  message: string;
  sideCommitsRef: string;
  /** Where files that stay out of the commit are kept: those that are put back, and those that the next attempt gets. */
  keep: string;
  carryOver: string;
  secrets: string[];
  /** The plan and its like. Edits to them are dropped. */
  isLoopOwned(path: string): boolean;
  isProtected(path: string): boolean;
}

/** `key`: a new file that is there to hold a secret. `secret`: any other that has one in it. */
export type Violation = 'loop-owned' | 'protected' | 'key' | 'secret' | 'large';

export interface Snapshot extends Change, Pick<GitTraces, 'unfinished' | 'sideCommits' | 'merged'> {
  changed: string[];
  conflicts: string[];
  /** What the agent made that git ignores. */
  ignored: string[];
  undecided: string[];
  /** A file that the agent deleted is kept nowhere. */
  withheld: { path: string; violation: Violation; keptIn?: string }[];
}

/** GitHub refuses a push that holds a larger file, even if a later commit removes it. */
const LARGEST_FILE = 100 * 1024 * 1024;

/** Turns all that an agent left in its lane into one commit, and saves what cannot go into it. Safe to repeat. */
export async function takeSnapshot(repository: Repository, lane: Lane, input: SnapshotInput): Promise<Snapshot> {
  // An agent that deleted its lane did not mean to delete the project. A sandbox leaves the empty folder.
  const isGone = !listEntries(lane.root).length;
  privateFolder(lane.root);
  if (!lane.isIntact) lane.index.remove();
  await lane.index.reset(input.files);
  const traces = await readGitTraces(repository, lane, input.base, input.sideCommitsRef);
  const { base, unmerged, unfinished, sideCommits, merged } = traces;
  if (isGone) await lane.index.checkOut(input.files);
  const start = base === input.base ? input.files : base;
  if (start !== input.files) await lane.index.reset(start);

  const accepted: Difference[] = [];
  const withheld: Snapshot['withheld'] = [];
  const differences = [...(await flattenedDifferences(lane, input.keep)), ...traces.ignored];
  for (const difference of differences) {
    const { path, state } = difference;
    const violation = await findViolation(difference, repository, lane, input);
    if (!violation) {
      accepted.push(difference);
      continue;
    }
    const keptIn = state === 'new' && (violation === 'key' || violation === 'large') ? input.carryOver : input.keep;
    withheld.push({ path, violation, keptIn: state === 'deleted' ? undefined : keptIn });
    if (state !== 'deleted') await copyFiles(lane.root, [path], privateFolder(keptIn), { flush: true });
  }
  const pathsOf = (isDeleted: boolean): string[] =>
    accepted.filter(({ state }) => (state === 'deleted') === isDeleted).map(({ path }) => path);
  await lane.index.stage(pathsOf(true), '--force-remove');
  await lane.index.stage(pathsOf(false));

  const [tree, ignored] = await Promise.all([lane.index.writeTree(), listIgnoredFiles(lane)]);
  if (ignored.length) await copyFiles(lane.root, ignored, privateFolder(input.carryOver), { flush: true });
  const changed = start === base ? accepted.map(({ path }) => path) : await repository.changedPaths(base, tree);
  const commit = changed.length ? await repository.commitTree(tree, base, input.message) : base;

  const submodules = pathsOf(false).filter((path) => statIfThere(join(lane.root, path))?.isDirectory());
  if (submodules.length) await shareSubmoduleCommits(lane.paths, submodules);
  const hasMarkers = (path: string): boolean =>
    /^(<{7}|>{7}) /m.test(readIfThere(join(lane.root, path))?.toString() ?? '');
  const conflicts = [...new Set([...input.conflicts, ...unmerged])].filter(hasMarkers);
  const undecided = input.conflicts.filter(
    (path) => !conflicts.includes(path) && !differences.some((touched) => touched.path === path),
  );
  return { commit, base, changed, conflicts, undecided, withheld, ignored, unfinished, sideCommits, merged };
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
    await copyPath(join(lane.root, path, '.git'), join(keep, path, '.git'));
    await removePath(join(lane.root, path, '.git'));
  }
  return flattenedDifferences(lane, keep);
}

async function findViolation(
  { path, state }: Difference,
  repository: Repository,
  lane: Lane,
  input: SnapshotInput,
): Promise<Violation | undefined> {
  if (input.isLoopOwned(path)) return 'loop-owned';
  if (input.isProtected(path)) return 'protected';
  if (state === 'deleted') return undefined;
  const isFilteredBy = async (filter: string): Promise<boolean> =>
    Boolean((await lane.git.list(['check-attr', '-z', 'filter', '--', path]))[2]?.startsWith(filter)) &&
    repository.config.has(`filter.${filter}.clean`);
  if ((statIfThere(join(lane.root, path))?.size ?? 0) > LARGEST_FILE)
    return (await isFilteredBy('lfs')) ? undefined : 'large';
  const violation = await findNewSecret({ path, state }, scannedContent(join(lane.root, path)), repository, input);
  // The commit holds such a file encrypted.
  return violation && !(await isFilteredBy('git-crypt')) ? violation : undefined;
}

async function findNewSecret(
  { path, state }: Difference,
  content: Buffer,
  repository: Repository,
  { secrets, base }: SnapshotInput,
): Promise<'key' | 'secret' | undefined> {
  if (state === 'new' && holdsCredentials(path, content)) return 'key';
  const text = content.toString();
  for (const secret of findSecret(text, secrets)) {
    // What the repository already holds, such as a test's key, is not leaked by being used again.
    const isKnown = (await repository.git.try(['grep', '-qF', '-f', '-', base], longestLine(secret))).ok;
    if (!isKnown) return state === 'new' && text.trimStart().startsWith('-----BEGIN') ? 'key' : 'secret';
  }
  return undefined;
}

const longestLine = (text: string): string => text.split(/\r?\n/).reduce((a, b) => (b.length > a.length ? b : a));
