// The one seam between a laptop and a fleet for commands. `activities/backend/` is its counterpart for workers.
import type { RawSettings, Settings } from '../../lib/config/schema.js';
import type { Ending } from '../../run/event-parts.js';
import type { UserCommand } from '../../run/events.js';
import type { PlanPaths } from '../../run/manifest.js';
import type { StoredRun } from '../../run/store.js';
import type { Temporal } from '../../temporal/connect.js';
import type { Repository } from '../../workspace/git/repository.js';

export interface LaunchOptions {
  /** Hosts the worker in a background process, and not in this one. */
  detach?: boolean;
}

export interface Launched {
  run: StoredRun;
  /** The journal entry at which this launch begins, for `watchRun`. */
  from: number;
  /** Set when this process hosts the worker. Settles when none of the run's processes is left. */
  ended?: Promise<Ending>;
  /** Set with `ended`, which it brings about at once. */
  stop?: () => void;
}

export const attachToRun = (run: StoredRun): Launched => ({ run, from: run.journal.entries.length });

export interface Dispatch extends LaunchOptions {
  temporal: Temporal;
  /** What the run tells the user as it begins. */
  notices: string[];
}

export interface NewRun {
  repository: Repository;
  planPaths: PlanPaths;
  flags: RawSettings;
  notices: string[];
}

/** How a command reaches a run that exists. */
export interface RunAccess {
  /** Other clones may start runs of this kind, and act on them. */
  isShared: boolean;
  /** Makes the runs that other clones started known here, and gives them. */
  discoverRuns(root: string): Promise<StoredRun[]>;
  /** Brings the run's journal up to date. */
  refresh(run: StoredRun): Promise<void>;
  send(run: StoredRun, ...commands: UserCommand[]): Promise<void>;
  /** Undefined if the run has a worker of its own, or if the cluster cannot be asked. */
  countWorkers(run: StoredRun): Promise<number | undefined>;
  /** Ends a run that has been asked to stop. Rejects if something may still be running. */
  stop(run: StoredRun): Promise<void>;
  /** Brings this clone's branch up to what other machines landed. If git refuses, says why and what to do. */
  catchUp(run: StoredRun): Promise<string | undefined>;
  /** The refs here that hold `base` and the run's branch as its workers see them. Refuses a base that they cannot see. */
  locateBranches(run: StoredRun, base: string): Promise<[base: string, branch: string]>;
  /** Removes what other machines hold of a run that has ended. */
  removeShared(run: StoredRun): Promise<void>;
}

/** What `start` and `resume` ask and check, and how they set a run going. */
export interface RunLauncher {
  /** They lie under the user's files. */
  defaultSettings: RawSettings;
  /** The agent's tool, unless each worker chooses its own. */
  findTool(settings: Settings): Promise<string | undefined>;
  /** Joins the run if it is under way. It is then only watched, whatever flags come with the command. */
  rejoin(run: StoredRun): Promise<Launched | undefined>;
  /** For a run that completed while this clone was away, and whose ending is still to be shown. */
  findUnseenEnding(run: StoredRun, repository: Repository): Promise<Launched | undefined>;
  /** If this machine is to do the work, refuses settings that it cannot work with. Gives notices about them. */
  checkMachine(root: string, settings: Settings, branch?: string): Promise<string[]>;
  /** Refuses uncommitted edits to an open run's plan that its workers would not see. */
  assertEditsVisible(run: StoredRun, edited: string[]): void;
  assertResumable(run: StoredRun): Promise<void>;
  /** Gives the task queue that a new run shares with others, if any. Refuses a plan that cannot run there. */
  findSharedQueue(run: NewRun): Promise<string | undefined>;
  dispatch(run: StoredRun, how: Dispatch): Promise<Launched>;
}

export type ClientBackend = RunAccess & RunLauncher;
