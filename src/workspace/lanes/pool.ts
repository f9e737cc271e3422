import { existsSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { privateFolder } from '../../lib/files.js';
import { listTempFolders } from '../../lib/sandbox/temp-folders.js';
import { listCheckedFolders } from '../checks/resolve.js';
import { isBuildOutput, listEntries } from '../path-rules.js';
import { findPaths, removePath } from './disk.js';
import { copyFiles, listIgnoredFiles } from './ignored-files.js';
import { OLD_RECORD } from './lane-record.js';
import { Lane, type LaneConfig, type LaneRole } from './lane.js';
import { InstallStore } from './setup/install-store.js';
import { collectUserFiles, type UserFiles } from './setup/user-files.js';
import { bundleSubmoduleWork } from './submodule-bundles.js';

export interface PoolConfig extends LaneConfig {
  /** The folder of the run's lanes, and the one where release 0.1.0 put them. */
  home: string;
  oldHome: string;
  /** Lanes that hold the files of agents that an earlier worker started. */
  reserved: number[];
  /** Asked each time, since `resume` may change them. */
  settings(): { setup?: string; copy?: string[]; checks?: string[] };
}

const LANE_FOLDER = /^(\d+)-(agents|checks)$/;

/** A run's lanes on this machine. Of each role there are as many as were ever in use at once. */
export class LanePool {
  readonly installs: InstallStore;
  private readonly lanes = new Map<number, Lane>();
  private readonly taken: Set<number>;
  /** What each lane was last wanted for. It only guides the choice of a lane. */
  private readonly lastFiles = new WeakMap<Lane, string>();
  private readonly openings = new Set<Promise<unknown>>();
  private userFiles?: { settings: string; files: Promise<UserFiles> };

  constructor(private readonly config: PoolConfig) {
    const { home, oldHome, reserved } = config;
    this.installs = new InstallStore(join(home, 'installs'));
    this.taken = new Set(reserved);
    for (const { name } of listEntries(oldHome))
      if (/^\d+$/.test(name))
        this.lanes.set(Number(name), new Lane(Number(name), 'agents', join(oldHome, name), config));
    for (const { name } of listEntries(home)) {
      const [, number, role] = LANE_FOLDER.exec(name) ?? [];
      if (role) this.add(role as LaneRole, Number(number));
    }
  }

  /** The user's working copy, which a fleet's worker does not have. */
  get checkout(): string | undefined {
    return this.config.checkout;
  }

  get setupOverride(): string | undefined {
    return this.config.settings().setup;
  }

  listCheckedFolders(files: string): Promise<string[]> {
    const { repository, folder } = this.config;
    return listCheckedFolders(repository.files(files), folder, this.config.settings().checks);
  }

  /** The lane of an agent that was started earlier. */
  get(number: number): Lane {
    return this.lanes.get(number) ?? this.add('agents', number);
  }

  /** A lane for an agent, until it is released. */
  take(files: string): Lane {
    return this.takeFree('agents', files);
  }

  release(lane: Lane): void {
    this.taken.delete(lane.number);
  }

  /** A lane that no agent has ever touched, for checks and hooks. */
  async borrow<T>(files: string, use: (lane: Lane) => Promise<T>): Promise<T> {
    const lane = this.takeFree('checks', files);
    try {
      return await use(lane);
    } finally {
      this.release(lane);
    }
  }

  /** A lane that is built from nothing, with no cache and an install of its own, and removed after this one use. */
  async borrowNew<T>(use: (lane: Lane) => Promise<T>): Promise<T> {
    const lane = this.add('final');
    try {
      await lane.remove();
      return await use(lane);
    } finally {
      await lane.remove();
      this.lanes.delete(lane.number);
    }
  }

  noteOpening(opening: Promise<unknown>): void {
    const settled: Promise<unknown> = opening.catch(() => undefined).finally(() => this.openings.delete(settled));
    this.openings.add(settled);
  }

  /** Waits for the lanes that are being opened now, whether or not that succeeds. */
  async awaitOpenings(): Promise<void> {
    await Promise.all(this.openings);
  }

  /** What lanes get from the checkout, as it was when it was first asked for. */
  readUserFiles(): Promise<UserFiles> {
    const { setup, copy = [] } = this.config.settings();
    const settings = JSON.stringify([setup, copy]);
    if (this.userFiles?.settings === settings) return this.userFiles.files;
    const files = collectUserFiles(join(privateFolder(this.config.home), 'user-files'), {
      ...this.config,
      setup,
      copy,
    });
    this.userFiles = { settings, files };
    files.catch(() => (this.userFiles = undefined));
    return files;
  }

  /** Removes every free lane, after saving under `keep` what exists only there. Gives what was saved. */
  async removeAll(keep: string): Promise<string[]> {
    const free = [...this.lanes.values()].filter(({ number }) => !this.taken.has(number));
    const saved = await Promise.all(
      free.map(async (lane) => {
        const into = join(keep, `lane-${lane.number}`);
        const bundles = lane.role === 'agents' && lane.isIntact ? await bundleSubmoduleWork(lane.root, into) : [];
        const files = existsSync(join(lane.home, OLD_RECORD)) ? await saveFilesOfOldLane(lane, into) : [];
        this.lanes.delete(lane.number);
        await lane.remove();
        return [...files, ...bundles];
      }),
    );
    if (!this.lanes.size) {
      this.userFiles = undefined;
      this.installs.forget();
      await removeLanesFolder(this.config.home);
    }
    return saved.flat();
  }

  private takeFree(role: LaneRole, files: string): Lane {
    const free = [...this.lanes.values()].filter(
      (lane) => lane.role === role && !this.taken.has(lane.number) && lane.home === this.homeOf(role, lane.number),
    );
    const lane = free.find((each) => this.lastFiles.get(each) === files) ?? free[0] ?? this.add(role);
    this.taken.add(lane.number);
    this.lastFiles.set(lane, files);
    return lane;
  }

  private add(role: LaneRole, number = Math.max(0, ...this.lanes.keys(), ...this.taken) + 1): Lane {
    const lane = new Lane(number, role, this.homeOf(role, number), this.config);
    this.lanes.set(number, lane);
    return lane;
  }

  private homeOf(role: LaneRole, number: number): string {
    return join(this.config.home, `${number}-${role}`);
  }
}

/** Removes a run's lanes unseen, with their temporary folders, and the folder above them if no other run has any. */
export async function removeLanesFolder(home: string): Promise<void> {
  await Promise.allSettled([home, ...listTempFolders(home)].map(removePath));
  try {
    rmdirSync(dirname(home));
  } catch {
    // It is in use.
  }
}

/** Release 0.1.0 left agents' ignored files in their lane, or beside it while checks ran. */
async function saveFilesOfOldLane(lane: Lane, into: string): Promise<string[]> {
  const aside = join(lane.home, 'aside');
  const setAside = await findPaths(aside, [''], ['-type', 'f']);
  const inLane = existsSync(lane.root) ? (await listIgnoredFiles(lane)).filter((path) => !isBuildOutput(path)) : [];
  await copyFiles(aside, setAside, into, { flush: true });
  await copyFiles(lane.root, inLane, into, { flush: true });
  return [...setAside, ...inLane];
}
