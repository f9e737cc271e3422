import { existsSync, mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LanePaths, LaneSetup } from './setup/paths.js';
import { provisionLane } from './setup/provision.js';
import { syncSubmodules } from './setup/submodules.js';
import { isDependencyPath, isEnvFile, isWithin } from '../path-rules.js';
import { privateFolder, readRecord, writeRecord } from '../../lib/files.js';
import type { Git } from '../git/git.js';
import { IgnoredWork } from './ignored-files.js';
import { LaneGitDir, type GitDirTemplate } from './git-dir.js';
import { PLAIN_INDEX, type Repository } from '../git/repository.js';

export interface LaneConfig {
  repository: Repository;
  template: GitDirTemplate;
  /** The lane's work tree has the repository's name, which some builds read. */
  name: string;
  checkout: string | undefined;
  folder: string;
}

export interface Difference {
  path: string;
  state: 'changed' | 'deleted' | 'new';
}

/**
 * A working copy that the run owns. The loop works on it with the user's git directory and an index of its own,
 * so what it commits is in the user's repository at once, whatever an agent did to the lane's `.git`.
 */
export class Lane {
  readonly paths: LanePaths;
  readonly git: Git;
  readonly clone: LaneGitDir;
  readonly ignoredWork: IgnoredWork;
  readonly index: string;
  /** The tree or commit that the index holds, when this process knows it. */
  holds?: string;
  private isPristine = false;

  constructor(
    readonly number: number,
    readonly home: string,
    private readonly config: LaneConfig,
  ) {
    const { repository, template, name, checkout, folder } = config;
    this.paths = { checkout, folder, lane: join(home, 'files', name) };
    this.index = join(home, 'index');
    this.clone = new LaneGitDir(this.root, template);
    const env = { GIT_DIR: repository.gitDir, GIT_WORK_TREE: this.root, GIT_INDEX_FILE: this.index };
    this.git = repository.git.with({ env, config: PLAIN_INDEX }, this.root);
    this.ignoredWork = new IgnoredWork(home, this.git);
  }

  get root(): string {
    return this.paths.lane;
  }

  /** The counterpart of the folder where the user ran `start`. */
  get cwd(): string {
    return join(this.root, this.config.folder);
  }

  get setup(): LaneSetup | undefined {
    return readRecord<LaneSetup>(join(this.home, 'furnishings.json'));
  }

  remember(change: Partial<LaneSetup>): void {
    writeRecord(join(this.home, 'furnishings.json'), { ...this.setup, ...change });
  }

  /** Whoever takes a lane is alone in it, so a lock there was left by a kill. */
  unlock(): void {
    rmSync(`${this.index}.lock`, { force: true });
  }

  /** Call when anything but the loop may have written to the lane. */
  markUsed(): void {
    this.isPristine = false;
  }

  /** Call when the index was made to match the working files, as `files`. */
  markHolding(files: string, isPristine: boolean): void {
    this.holds = files;
    this.isPristine = isPristine;
  }

  /** Makes the lane hold exactly `files`, apart from what is ignored or is the lane's own. */
  async checkOut(files: string): Promise<void> {
    privateFolder(this.root);
    this.ignoredWork.setAside();
    const readTree = (): Promise<string> => this.git.run(['read-tree', '-u', '--reset', files]);
    const isOther = this.holds !== files;
    this.holds = undefined;
    if (isOther) await readTree();
    if (!this.isPristine) {
      const differences = await this.differences();
      for (const { path, state } of differences) if (state === 'new') this.remove(path);
      if (differences.some(({ state }) => state !== 'new')) await readTree();
    }
    this.markHolding(files, true);
  }

  /** For a lane that an agent deleted. It is provisioned again when it is next opened. */
  async rebuild(files: string): Promise<void> {
    rmSync(this.home, { recursive: true, force: true });
    this.holds = undefined;
    await this.checkOut(files);
  }

  /** Readies the lane for a process, which sees `files` as uncommitted changes on `head`. */
  async open(files: string, head: string): Promise<void> {
    await this.checkOut(files);
    this.resetClone(head);
    if (!this.setup) {
      this.remember(await provisionLane(this.paths));
      this.resetClone(head);
    }
    if (existsSync(join(this.root, '.gitmodules'))) await syncSubmodules(this.paths);
    mkdirSync(this.cwd, { recursive: true });
  }

  resetClone(head: string): void {
    this.clone.reset({ head, index: this.index, setup: this.setup });
  }

  /** How the working files differ from the index. A nested repository shows as its folder, ending in a slash. */
  async differences(): Promise<Difference[]> {
    const args = [
      'ls-files',
      '-z',
      '-t',
      '--modified',
      '--deleted',
      '--others',
      '--exclude-standard',
      '--exclude=node_modules',
    ];
    const copied = this.setup?.copied ?? [];
    const states = new Map<string, Difference['state']>();
    for (const line of await this.git.list(args)) {
      const path = line.slice(2);
      if (line[0] !== '?') states.set(path, line[0] === 'R' ? 'deleted' : (states.get(path) ?? 'changed'));
      else if (!isNeverCommitted(path, copied)) states.set(path, 'new');
    }
    return [...states].map(([path, state]) => ({ path, state }));
  }

  async stage(paths: string[], how: '--add' | '--force-remove' = '--add'): Promise<void> {
    if (!paths.length) return;
    this.holds = undefined;
    await this.git.run(['update-index', how, '--remove', '--replace', '-z', '--stdin'], paths.join('\0'));
    // A name that is not UTF-8 does not survive being read, so git has to find it again by a pattern.
    const patterns = paths
      .filter((path) => path.includes('\ufffd'))
      .map((path) => path.replace(/[\\*?[]/g, '\\$&').replace(/\ufffd+/g, '*'));
    if (patterns.length)
      await this.git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } }).run(['add', '--all', '--', ...patterns]);
  }

  async writeAndStage(files: Map<string, Buffer>): Promise<void> {
    const wasPristine = this.isPristine;
    this.isPristine = false;
    for (const [path, content] of files) {
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      writeFileSync(join(this.root, path), content);
    }
    await this.stage([...files.keys()]);
    this.isPristine = wasPristine;
  }

  private remove(path: string): void {
    rmSync(join(this.root, path), { recursive: true, force: true });
    try {
      for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) rmdirSync(join(this.root, folder));
    } catch {
      // The first folder that is not empty ends the climb.
    }
  }
}

/** Files that serve the lane and are no task's work: never committed, and never cleaned away. */
export const isNeverCommitted = (path: string, copied: string[]): boolean =>
  isDependencyPath(path) || isEnvFile(path) || copied.some((own) => isWithin(own, path));
