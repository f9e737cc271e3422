import { rmSync } from 'node:fs';
import type { Git } from '../git/git.js';
import { statIfThere } from './disk.js';

export interface Difference {
  path: string;
  state: 'changed' | 'deleted' | 'new';
}

/** The loop's own index of a lane's files. It lies beside the lane, where no process of the lane writes. */
export class LaneIndex {
  /** The commit that was last checked out, and the index file as that left it. */
  private checkedOut?: string;

  constructor(
    readonly path: string,
    private readonly git: Git,
  ) {}

  /** Makes the index and the working files hold `files`. Git writes each file whose times show that it was touched. */
  async checkOut(files: string): Promise<void> {
    this.unlock();
    await this.git.run(['read-tree', '-u', '--reset', files]);
    this.checkedOut = this.stamp(files);
  }

  /** Makes the index hold `files`, and leaves the working files alone. */
  async reset(files: string): Promise<void> {
    this.unlock();
    if (this.checkedOut === this.stamp(files) || (await this.git.try(['read-tree', '--reset', files])).ok) return;
    this.remove();
    await this.git.run(['read-tree', files]);
  }

  /** Without an index, git has to read every file to tell whether it has changed. */
  remove(): void {
    rmSync(this.path, { force: true });
  }

  /** How the working files differ from it. A nested repository shows as its folder, ending in a slash. */
  async listDifferences(excludes: string[]): Promise<Difference[]> {
    const [tracked, others] = await Promise.all([
      this.git.list(['diff', '-z', '--name-status', '--no-renames', '--no-ext-diff', '--ignore-submodules=dirty']),
      this.git.list([
        'ls-files',
        '-z',
        '--others',
        '--exclude-standard',
        ...excludes.map((each) => `--exclude=${each}`),
      ]),
    ]);
    const differences: Difference[] = [];
    for (let at = 0; at < tracked.length; at += 2)
      differences.push({ path: tracked[at + 1] ?? '', state: tracked[at] === 'D' ? 'deleted' : 'changed' });
    for (const path of others) differences.push({ path, state: 'new' });
    return differences;
  }

  async stage(paths: string[], how: '--add' | '--force-remove' = '--add'): Promise<void> {
    if (!paths.length) return;
    await this.git.run(['update-index', how, '--remove', '--replace', '-z', '--stdin'], paths.join('\0'));
    // A name that is not UTF-8 does not survive being read, so git has to find it again by a pattern.
    const patterns = paths
      .filter((path) => path.includes('\ufffd'))
      .map((path) => path.replace(/[\\*?[]/g, '\\$&').replace(/\ufffd+/g, '*'));
    if (patterns.length)
      await this.git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } }).run(['add', '--all', '--', ...patterns]);
  }

  writeTree(): Promise<string> {
    return this.git.run(['write-tree']);
  }

  /** Git puts a new file in the index's place whenever it changes it. */
  private stamp(files: string): string {
    const stats = statIfThere(this.path);
    return `${files} ${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
  }

  /** Whoever has a lane is alone in it, so a lock there was left by a kill. */
  private unlock(): void {
    rmSync(`${this.path}.lock`, { force: true });
  }
}
