// Files that many lanes need are kept once, where no process of a lane works, and each lane gets a copy.
import { constants, readdirSync } from 'node:fs';
import { copyFile, link, mkdir, readFile, readlink, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { listFolderAndParents } from '../../path-rules.js';
import { copyPath, findPaths, isReachable, removePath, statIfThere, writeTimeMark } from '../disk.js';

export interface SharedFiles {
  folder: string;
  /** Files and folders, relative to `folder` and to a lane's root alike. */
  paths: string[];
  /** The part of a path that tells which lane made them, and the text files and links that hold it. */
  origin?: { name: string; namedIn: string[] };
  /** Files that nobody edits, which agents' lanes have in common as hard links to one copy in `folder`. */
  common?: { folder: string; files: string[] };
}

export interface CopyTarget {
  root: string;
  /** What takes the place of the origin's name. */
  name: string;
  /** Where the time of the last refresh is kept. */
  timeMark: string;
  /** Whether it takes the common files as hard links, which saves disk. Never for checks. */
  mayLink: boolean;
}

/** A lane's copy of shared files. */
export class LaneCopy {
  private source?: SharedFiles;

  constructor(private readonly target: CopyTarget) {}

  get paths(): string[] {
    return this.source?.paths ?? [];
  }

  forget(): void {
    this.source = undefined;
  }

  /** Makes the copy equal to `source`, writing only what has been touched. False if nothing had been. */
  async refresh(source: SharedFiles | undefined): Promise<boolean> {
    const { root, timeMark } = this.target;
    const stale =
      source && source === this.source ? await this.listTouched(source) : [...this.paths, ...(source?.paths ?? [])];
    this.source = undefined;
    const replaced = new Set(stale.filter((path) => isReachable(root, path)));
    const wanted = new Set(source?.paths);
    for (const path of replaced) await removePath(join(root, path));
    if (source && replaced.size) {
      for (const path of replaced) {
        const from = join(source.folder, path);
        if (isAtOrUnder(wanted, path) && statIfThere(from)) await copyPath(from, join(root, path));
      }
      const isReplaced = (path: string): boolean => isAtOrUnder(replaced, path);
      await this.renameOrigin(source, isReplaced);
      if (this.target.mayLink) await this.linkCommonFiles(source, isReplaced);
      await writeTimeMark(timeMark);
    }
    this.source = source;
    return replaced.size > 0;
  }

  /** No program can set a file's ctime back, and adding or removing a name moves that of its folder. */
  private async listTouched({ folder, paths }: SharedFiles): Promise<string[]> {
    const { root, timeMark, mayLink } = this.target;
    // If the clock has been set back, a change may look older than the mark.
    if ((statIfThere(timeMark)?.mtimeMs ?? Infinity) > Date.now() + 1000) return paths;
    // Each new link to a file moves its ctime too, so lanes with links go by the time of the last write.
    const touched = await findPaths(root, paths, [mayLink ? '-newer' : '-cnewer', timeMark]);
    const tops = new Set(paths);
    const stale = new Set(paths.filter((path) => !statIfThere(join(root, path))));
    for (const path of touched) {
      const sides = [join(root, path), join(folder, path)];
      // Tools leave their caches at the top of node_modules, which is no reason to copy all of it again.
      if (tops.has(path) && isSameFolder(sides)) {
        const [ours = [], theirs = []] = sides.map((side) => readdirSync(side));
        const [ourNames, theirNames] = [new Set(ours), new Set(theirs)];
        for (const name of [...ours, ...theirs])
          if (ourNames.has(name) !== theirNames.has(name)) stale.add(`${path}/${name}`);
      } else if (!isAtOrUnder(stale, path)) stale.add(path);
    }
    return [...stale];
  }

  /** Launchers, links and virtualenvs hold absolute paths, which must lead into this lane. */
  private async renameOrigin({ origin }: SharedFiles, isReplaced: (path: string) => boolean): Promise<void> {
    const { root, name } = this.target;
    if (!origin || origin.name === name) return;
    const renamed = (text: string): string => text.replaceAll(origin.name, () => name);
    for (const path of origin.namedIn.filter(isReplaced).map((path) => join(root, path))) {
      const stats = statIfThere(path);
      const content = stats?.isSymbolicLink() ? await readlink(path) : await readFile(path, 'latin1');
      await rm(path);
      if (stats?.isSymbolicLink()) await symlink(renamed(content), path);
      else await writeFile(path, renamed(content), { encoding: 'latin1', mode: stats?.mode });
    }
  }

  private async linkCommonFiles({ common }: SharedFiles, isReplaced: (path: string) => boolean): Promise<void> {
    const { root, timeMark } = this.target;
    const files = common?.files.filter(isReplaced) ?? [];
    if (!common || !files.length || (await canShareBlocks(`${timeMark}.probe`))) return;
    for (const path of files) {
      const [ours, theirs] = [join(root, path), join(common.folder, path)];
      const [fresh, shared] = [statIfThere(ours), statIfThere(theirs)];
      const isIntact = shared?.size === fresh?.size && shared?.mtimeMs === fresh?.mtimeMs;
      await mkdir(dirname(theirs), { recursive: true });
      await rm(`${timeMark}.link`, { force: true });
      await link(isIntact ? theirs : ours, `${timeMark}.link`);
      await rename(`${timeMark}.link`, isIntact ? ours : theirs);
    }
  }
}

const isAtOrUnder = (folders: Set<string>, path: string): boolean =>
  listFolderAndParents(path).some((up) => folders.has(up));

function isSameFolder(sides: string[]): boolean {
  const [ours, theirs] = sides.map(statIfThere);
  return Boolean(ours?.isDirectory()) && ours?.mode === theirs?.mode;
}

/** On such a disk a copy takes no space, so links would gain nothing. */
async function canShareBlocks(probe: string): Promise<boolean> {
  if (process.platform === 'darwin') return true;
  await writeFile(probe, '\n');
  return copyFile(probe, `${probe}.copy`, constants.COPYFILE_FICLONE_FORCE).then(
    () => true,
    () => false,
  );
}
