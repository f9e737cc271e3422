/** The user's edits to the plan and its files, as a commit on the tip. */
export interface EditsCommit {
  /** The tip itself when it holds the edits already. */
  commit: string;
  /** What each file held when it was read. */
  taken: Map<string, Buffer | undefined>;
}

/** Where a run's refs and records live: in the user's repository, or on a remote that a fleet shares. */
export interface RunBackend {
  machine: string;
  /** No other worker serves the run, so this one's end is the run's, and a retry of an activity comes back here. */
  isOnlyWorker: boolean;
  /** The repository has the user's working copy, which a fleet's clone has not. */
  hasCheckout: boolean;
  /** Each move of the tip is a push, so candidates that are ready together land in one. */
  landsInBatches: boolean;
  /** A name for a task's next agent process that no other machine gives. */
  nameJob(turn: number): string;
  /** Reads what others have recorded. */
  pull(): Promise<void>;
  /** Hands on what this machine has recorded. */
  push(): Promise<void>;
  /** Makes a commit reachable by name, for people, for other machines and against `git gc`. */
  saveRef(ref: string, commit: string): Promise<void>;
  deleteRefs(refs: string[]): Promise<void>;
  /** The compare-and-swap that lands. */
  moveTip(from: string, to: string): Promise<boolean>;
  branchHead(): Promise<string | undefined>;
  /** Whether the user has reworded or removed that task since `tip` took in their edits. */
  hasEditTo(task: string, tip: string): Promise<boolean>;
  commitUserEdits(tip: string): Promise<EditsCommit | undefined>;
  /** Brings the user's branch up to a tip that holds `edits`. If git refuses, says why and how to catch up. */
  publish(tip: string, edits?: EditsCommit): Promise<{ reason: string; hint: string } | undefined>;
}
