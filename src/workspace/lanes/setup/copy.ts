import { mkdir, mkdtemp, readlink, realpath, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { isWithin } from '../../path-rules.js';
import { sidecarDir } from './paths.js';

export interface Roots {
  checkout: string;
  lane: string;
}

export const stagingDir = (lane: string): string => join(sidecarDir(lane), 'staging');

// Both share blocks where the disk can, and copy where it cannot. A hard link would let a lane edit the user's files.
const CLONE = process.platform === 'darwin' ? '-c' : '--reflink=auto';

async function repointLinks({ checkout, lane }: Roots, source: string, copy: string): Promise<void> {
  const { stdout } = await execa('find', [copy, '-type', 'l', '-print0']);
  for (const link of stdout.split('\0').filter(Boolean)) {
    const text = await readlink(link);
    const target = resolve(dirname(join(source, relative(copy, link))), text);
    let wanted = target;
    if (isWithin(source, target)) wanted = relative(dirname(link), join(copy, relative(source, target))) || '.';
    else if (isWithin(checkout, target)) wanted = join(lane, relative(checkout, target));
    if (wanted === text) continue;
    await rm(link);
    await symlink(wanted, link);
  }
}

/** Copies a file or folder whole or not at all. Links in it that led into the checkout lead into the lane. */
export async function copyForLane(roots: Roots, from: string, to: string): Promise<void> {
  const source = await realpath(from);
  await mkdir(stagingDir(roots.lane), { recursive: true, mode: 0o700 });
  const copy = join(await mkdtemp(join(stagingDir(roots.lane), 'copy-')), 'content');
  await execa('cp', ['-RPp', CLONE, source, copy]);
  await repointLinks(roots, source, copy);
  await mkdir(dirname(to), { recursive: true });
  await rename(copy, to);
}
