/** Where a run's refs and records live: in the user's repository, or on a remote that a fleet shares. */
export interface RunBackend {
  machine: string;
  /** Takes in what other machines have recorded, and hands on what this one has. */
  pull(): Promise<void>;
  push(): Promise<void>;
  /** Makes a commit reachable by name, for people and for other machines. */
  saveRef(ref: string, commit: string): Promise<void>;
  /** The compare-and-swap that lands. */
  moveTip(from: string, to: string): Promise<boolean>;
  branchHead(): Promise<string | undefined>;
  /** Whether the user has reworded or removed that task since the tip last took up their edits. */
  hasEditTo(task: string): Promise<boolean>;
  /** Takes up the user's edits to the plan, then brings their branch up to the tip if git allows. */
  publish(): Promise<void>;
  /** Drops refs that the run no longer needs. */
  deleteRefs(refs: string[]): Promise<void>;
}
