// Processes in different sandboxes have the same ids, and many programs name temporary files by theirs.
// So each workspace has its own temporary folder. It outlasts a process, to keep compilers' and test runners' caches warm.
import { lstatSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { privateFolder } from '../files.js';
import { digest } from '../text.js';

const folderFor = (systemTemp: string, owner: string): string =>
  join(systemTemp, `ralph-${process.getuid?.()}`, digest(owner, 6));

export function makeTempFolder(systemTemp: string, owner: string, workspace: string): string {
  const parent = folderFor(systemTemp, owner);
  const folder = join(parent, digest(workspace, 6));
  for (const path of [dirname(parent), parent, folder]) {
    const stats = lstatSync(privateFolder(path));
    if (!stats.isDirectory() || stats.uid !== process.getuid?.())
      throw new Error(`${path} is not a folder of yours. Remove it, or set TMPDIR to another folder.`);
  }
  return folder;
}

/** What to remove along with the `owner` of a policy. */
export const listTempFolders = (owner: string): string[] =>
  [...new Set([tmpdir(), '/tmp'])].map((systemTemp) => folderFor(systemTemp, owner));
