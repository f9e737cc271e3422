import { lstatSync, readlinkSync, rmdirSync, rmSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode } from '../../lib/errors.js';
import { flushFiles, readIfThere } from '../../lib/files.js';
import type { Git } from './git.js';
import type { Repository } from './repository.js';

/** Mends the user's working files after git was cut off while it updated them. What the user wrote is left alone. */
export class WorkingFiles {
  constructor(
    private readonly repository: Repository,
    private readonly git: Git,
  ) {}

  /** HEAD is still at `from`: takes back the files that were written for `to`. */
  async undoUpdate(from: string, to: string): Promise<void> {
    await this.reset(await this.writtenByGit(from, to), from);
  }

  /** HEAD has reached `to`: writes again the files that a power cut may have emptied. */
  async finishUpdate(from: string, to: string): Promise<void> {
    await this.reset(await this.writtenByGit(from, to), to);
  }

  /** Makes the paths as the commit has them, in the index and on disk. */
  async reset(paths: string[], commit: string): Promise<void> {
    if (!paths.length) return;
    await this.git.run(['reset', '-q', commit, '--pathspec-from-file=-', '--pathspec-file-nul'], paths.join('\0'));
    const wanted = [];
    for (const path of paths) {
      if (await this.repository.files(commit).read(path)) wanted.push(path);
      else this.remove(path);
    }
    // Git would delete whatever stands in a file's way, and by now that can only be the user's.
    const free = wanted.filter((path) => this.makeWayFor(path));
    if (free.length) await this.git.run(['checkout-index', '-f', '-u', '-z', '--stdin'], free.join('\0'));
    await flushFiles(this.repository.root, paths);
  }

  /** Removes a file, and the folders that this leaves empty. A folder at its path stays. */
  remove(path: string): void {
    if (this.stat(path)?.isDirectory() !== false) return;
    rmSync(join(this.repository.root, path));
    for (const folder of foldersAbove(path)) if (!this.removeIfEmpty(folder)) break;
  }

  /** The changed paths that hold nothing of the user's: no file, the file of `to`, or the beginning of it. */
  private async writtenByGit(from: string, to: string): Promise<string[]> {
    const paths = [];
    for (const path of await this.repository.changedPaths(from, to))
      if (await this.isPartOf(to, path)) paths.push(path);
    return paths;
  }

  private async isPartOf(commit: string, path: string): Promise<boolean> {
    const file = join(this.repository.root, path);
    const isLink = this.stat(path)?.isSymbolicLink();
    const onDisk = isLink ? readlinkSync(file, 'buffer') : readIfThere(file);
    if (!onDisk) return true;
    const whole = await this.repository.files(commit).read(path);
    if (!whole) return false;
    if (whole.subarray(0, onDisk.length).equals(onDisk)) return true;
    // Line endings and filters make a working file differ from what git stores.
    const stored = await this.repository.resolve(`${commit}:${path}`);
    return !isLink && (await this.git.try(['hash-object', '--', path])).stdout === stored;
  }

  private makeWayFor(path: string): boolean {
    if (foldersAbove(path).some((folder) => this.stat(folder)?.isDirectory() === false)) return false;
    return !this.stat(path)?.isDirectory() || this.removeIfEmpty(path);
  }

  private removeIfEmpty(folder: string): boolean {
    try {
      rmdirSync(join(this.repository.root, folder));
      return true;
    } catch (error) {
      if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOTDIR')) return false;
      throw error;
    }
  }

  private stat(path: string): Stats | undefined {
    try {
      return lstatSync(join(this.repository.root, path));
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
      throw error;
    }
  }
}

/** The nearest comes first. */
const foldersAbove = (path: string): string[] =>
  dirname(path) === '.' ? [] : [dirname(path), ...foldersAbove(dirname(path))];
