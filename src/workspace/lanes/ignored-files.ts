// Files that an agent made and no commit holds. They belong to its attempt, and follow its task from lane to lane.
import { existsSync } from 'node:fs';
import { copyFile, constants, mkdir, open, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { readIfThere } from '../../lib/files.js';
import { isDependencyPath, isWithin, listEntries } from '../path-rules.js';
import { findPaths, inBatches, isReachable, statIfThere, writeTimeMark } from './disk.js';
import type { Lane } from './lane.js';
import { listUntrackedInLane } from './untracked.js';

const FILES_AND_LINKS = ['(', '-type', 'f', '-o', '-type', 'l', ')'];
const COPIES_AT_ONCE = 32;

const startMark = (lane: Lane): string => join(lane.home, 'agent-started');

/** Call last before an agent starts. `saved` is where its task's last attempt kept such files. */
export async function restoreIgnoredFiles(lane: Lane, saved: string | undefined): Promise<void> {
  await writeTimeMark(startMark(lane));
  if (!saved || !existsSync(saved)) return;
  const tracked = new Set(await lane.git.list(['ls-files', '-z']));
  const files = (await findPaths(saved, [''], FILES_AND_LINKS)).filter(
    (path) => !tracked.has(path) && isReachable(lane.root, path) && !statIfThere(join(lane.root, path))?.isDirectory(),
  );
  await copyFiles(saved, files, lane.root);
}

/** The ignored files that the latest agent wrote or was given back, and the user's files that it changed. */
export async function listIgnoredFiles(lane: Lane): Promise<string[]> {
  const ignored = await listUntrackedInLane(lane.git, ['--ignored', '--exclude-standard']);
  const tops = [...ignored, ...lane.copied].filter((path) => !lane.isInstalled(path) && !isToolFolder(lane, path));
  const isRecent = existsSync(startMark(lane)) ? ['-cnewer', startMark(lane)] : [];
  const skipPackages = ['-name', 'node_modules', '-prune', '-o'];
  const files = await findPaths(lane.root, tops, [...skipPackages, ...FILES_AND_LINKS, ...isRecent]);
  return [...new Set(files)].filter((path) => !isDependencyPath(path) && !isUnchangedCopy(lane, path)).sort();
}

/** Virtualenvs and caches say what they are, whatever they are called. */
const isToolFolder = ({ root }: Lane, path: string): boolean =>
  listEntries(join(root, path)).some(({ name }) => name === 'pyvenv.cfg' || name === 'CACHEDIR.TAG');

function isUnchangedCopy({ copied, paths: { checkout, lane } }: Lane, path: string): boolean {
  if (!checkout || !copied.some((own) => isWithin(own, path))) return false;
  const [ours, theirs] = [lane, checkout].map((root) => readIfThere(join(root, path)));
  return Boolean(ours && theirs?.equals(ours));
}

/** `flush` is for the only copy of someone's work, which has to outlast a power cut. */
export async function copyFiles(from: string, paths: string[], to: string, { flush = false } = {}): Promise<void> {
  const copy = async (path: string): Promise<void> => {
    const [source, target] = [join(from, path), join(to, path)];
    const stats = statIfThere(source);
    if (!stats?.isFile() && !stats?.isSymbolicLink()) return;
    await mkdir(dirname(target), { recursive: true, mode: 0o755 });
    await rm(target, { force: true });
    if (stats.isSymbolicLink()) return symlink(await readlink(source), target);
    await copyFile(source, target, constants.COPYFILE_FICLONE);
    if (flush) await flushFile(target);
  };
  for (const batch of inBatches(paths, COPIES_AT_ONCE)) await Promise.all(batch.map(copy));
}

async function flushFile(path: string): Promise<void> {
  const file = await open(path);
  try {
    await file.sync();
  } finally {
    await file.close();
  }
}

/** For people and prompts: a folder that holds many of the files stands for them. */
export function summarizePaths(paths: string[], most = 10): string[] {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const top = path.split('/')[0] ?? '';
    const group = groups.get(top) ?? [];
    groups.set(top, group);
    group.push(path);
  }
  return [...groups].flatMap(([top, group]) => {
    if (group.length <= most) return group;
    const inner = group.map((path) => path.slice(top.length + 1));
    const summary = inner.every((path) => path.includes('/')) ? summarizePaths(inner, most) : [];
    return summary.length && summary.length <= most ? summary.map((path) => `${top}/${path}`) : [`${top}/`];
  });
}
