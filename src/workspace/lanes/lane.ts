import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { randomUUID } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import { privateFolder } from '../../lib/files.js';
import type { Git } from '../git/git.js';
import { PLAIN_INDEX, type Repository } from '../git/repository.js';
import { isDependencyPath, isWithin } from '../path-rules.js';
import { removePath, statIfThere } from './disk.js';
import { LaneGitDir, type GitDirTemplate } from './git-dir.js';
import { LaneIndex, type Difference } from './lane-index.js';
import { isFromThisBoot, readLaneRecord, updateLaneRecord, type LaneRecord } from './lane-record.js';
import type { LanePaths } from './setup/paths.js';
import { LaneCopy, type SharedFiles } from './setup/shared-files.js';
import { syncSubmodules } from './setup/submodules.js';
import type { UserFiles } from './setup/user-files.js';
import { exactPattern, listUntrackedInLane, removeUntracked } from './untracked.js';

/** A lane has one for life. `checks`: no agent ever works in it. `final`: nor does it share an install. */
export type LaneRole = 'agents' | 'checks' | 'final';

export interface LaneConfig {
  repository: Repository;
  template: GitDirTemplate;
  /** The lane's work tree has the repository's name, which some builds read. */
  name: string;
  checkout: string | undefined;
  folder: string;
}

/** A user's settings may tell git to overlook changes, which a lane cannot afford. */
const EXACT_INDEX = { 'core.trustctime': 'true', 'core.checkStat': 'default', 'diff.autoRefreshIndex': 'true' };

/**
 * A working copy that the run owns. The loop works on it with the user's git directory and an index of its own,
 * so what it commits is in the user's repository at once, whatever an agent did to the lane's `.git`.
 * It assumes nothing about its files: each `open` compares them with what they should be.
 */
export class Lane {
  readonly paths: LanePaths;
  readonly git: Git;
  readonly gitDir: LaneGitDir;
  readonly index: LaneIndex;
  /** The part of its path that no other lane has. */
  readonly name: string;
  private readonly userFiles: LaneCopy;
  private readonly dependencies: LaneCopy;
  private record?: LaneRecord;

  constructor(
    readonly number: number,
    readonly role: LaneRole,
    readonly home: string,
    { repository, template, name, checkout, folder }: LaneConfig,
  ) {
    this.paths = { checkout, folder, lane: join(home, 'files', name) };
    this.name = `/${basename(dirname(home))}/${basename(home)}/files/`;
    this.gitDir = new LaneGitDir(this.root, template);
    const index = join(home, 'index');
    const env = { GIT_DIR: repository.gitDir, GIT_WORK_TREE: this.root, GIT_INDEX_FILE: index };
    this.git = repository.git.with({ env, config: { ...PLAIN_INDEX, ...EXACT_INDEX } }, this.root);
    this.index = new LaneIndex(index, this.git);
    const target = { root: this.root, name: this.name };
    this.userFiles = new LaneCopy({ ...target, timeMark: join(home, 'copied'), mayLink: false });
    this.dependencies = new LaneCopy({ ...target, timeMark: join(home, 'installed'), mayLink: role === 'agents' });
    this.record = readLaneRecord(home);
  }

  get root(): string {
    return this.paths.lane;
  }

  /** The counterpart of the folder where the user ran `start`. */
  get cwd(): string {
    return join(this.root, this.paths.folder);
  }

  /** What came from the user's checkout. */
  get copied(): string[] {
    return this.record?.copied ?? [];
  }

  /** False after a reboot, which may have left any file in the lane empty or cut short, and if its record is damaged. */
  get isIntact(): boolean {
    return this.record !== undefined && isFromThisBoot(this.home, this.record);
  }

  isInstalled(path: string): boolean {
    return isDependencyPath(path) || (this.record?.installed ?? []).some((own) => isWithin(own, path));
  }

  /** Files that serve the lane and are no task's work. */
  isNeverCommitted(path: string): boolean {
    return this.isInstalled(path) || this.copied.some((own) => isWithin(own, path));
  }

  /**
   * Makes the lane hold `files`, as uncommitted changes on `head`, and the user's files. All else goes, but for caches
   * and the last install, which `useInstall` has yet to look at.
   */
  async open(files: string, head: string, userFiles: UserFiles): Promise<void> {
    if (!this.isIntact) await this.remove();
    try {
      await this.restore(files, head, userFiles);
    } catch {
      // The index may be damaged, or a container may have left files that are not ours to remove.
      await this.remove({ except: '.git/modules' });
      await this.restore(files, head, userFiles);
    }
  }

  /** Gives the lane exactly these dependencies, or none. */
  async useInstall(install: SharedFiles | undefined): Promise<void> {
    await this.dependencies.refresh(install);
    this.remember({ installed: this.dependencies.paths });
  }

  /** What a command has added since the lane was opened, with a folder in place of its contents. */
  listAdded(): Promise<string[]> {
    return listUntrackedInLane(this.git, ['--no-empty-directory'], this.copied.map(exactPattern));
  }

  /** Undoes what git would show of a command's changes, and leaves what it ignores. */
  async dropVisibleChanges(files: string): Promise<void> {
    const differences = await this.differences();
    if (!differences.length) return;
    for (const { path, state } of differences) if (state === 'new') await removePath(join(this.root, path));
    await this.restoreTrackedFiles(files);
  }

  /** Undoes a command's changes to the commit's own files, and leaves all that it added. */
  async restoreTrackedFiles(files: string): Promise<void> {
    await this.index.checkOut(files);
    this.gitDir.takeIndex(this.index.path);
  }

  /** How the working files differ from the index, but for what is never committed. */
  async differences(): Promise<Difference[]> {
    const excludes = ['node_modules', ...(this.record?.installed ?? []).map(exactPattern)];
    const all = await this.index.listDifferences(excludes);
    return all.filter(({ path, state }) => state !== 'new' || !this.isNeverCommitted(path));
  }

  /** Gives the tree of the lane's files with these in it. */
  async writeTreeWith(files: Map<string, Buffer>): Promise<string> {
    for (const [path, content] of files) {
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      writeFileSync(join(this.root, path), content);
    }
    await this.index.stage([...files.keys()]);
    return this.index.writeTree();
  }

  /** The lane is moved away first, so neither a crash nor a file that cannot be removed leaves half of one. */
  async remove({ except }: { except?: string } = {}): Promise<void> {
    this.record = undefined;
    this.userFiles.forget();
    this.dependencies.forget();
    if (!existsSync(this.home)) return;
    const removed = `${this.home}.removed-${randomUUID()}`;
    renameSync(this.home, removed);
    const spared = except && join(removed, 'files', basename(this.root), except);
    if (spared && existsSync(spared))
      renameSync(spared, join(privateFolder(dirname(join(this.root, except))), basename(except)));
    await removePath(removed).catch(() => undefined);
  }

  private async restore(files: string, head: string, userFiles: UserFiles): Promise<void> {
    if (!statIfThere(this.root)?.isDirectory()) rmSync(this.root, { force: true });
    privateFolder(this.root);
    await this.index.checkOut(files);
    this.gitDir.reset({ head, index: this.index.path, userFiles });
    if (existsSync(join(this.root, '.gitmodules'))) await syncSubmodules(this.paths);

    const own = [...this.userFiles.paths, ...this.dependencies.paths].map(exactPattern);
    const hasRemovedFile = await removeUntracked(this.git, own);
    const hasCopied = await this.userFiles.refresh(userFiles);
    // A link may have stood in for a tracked folder, and a file of the commit wins over the user's.
    if (hasRemovedFile || hasCopied) await this.restoreTrackedFiles(files);
    mkdirSync(this.cwd, { recursive: true });
    this.remember({ copied: userFiles.paths });
  }

  private remember(change: Partial<LaneRecord>): void {
    this.record = updateLaneRecord(this.home, this.record, change);
  }
}
