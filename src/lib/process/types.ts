import type { Sandbox } from '../sandbox/types.js';

/** A child process that is bounded, outlives whoever started it, and can be found again by its folder. */
export interface JobSpec {
  /** The job's own folder, for its records. */
  folder: string;
  /** The group that the job belongs to, such as a run. `killOwned` ends a whole group. */
  owner: string;
  argv: [string, ...string[]];
  cwd: string;
  /** The whole environment. It never reaches the disk. */
  env: Record<string, string | undefined>;
  /** Written to stdin, which is then closed. */
  input?: string;
  timeoutMs: number;
  idleTimeoutMs?: number;
  /** Readable text, capped in size, with secrets hidden. */
  log: string;
  /** Values that must not reach the log or the result. */
  secrets: string[];
  /** Confines the job. */
  sandbox?: Sandbox;
  /** For agents: whose output this is, and where it may write its result. */
  agent?: { tool: string; resultFile: string };
}

export interface JobResult<Report = unknown> {
  /**
   * `killed`: by a signal that we did not send. `lost`: its supervisor died too, so nothing is known.
   * `stopped`: by `stopJob` or `killOwned`.
   */
  end: 'exited' | 'timeout' | 'idle' | 'stopped' | 'killed' | 'lost';
  exitCode?: number;
  /** Not counting time for which the machine slept. */
  elapsedMs: number;
  /** The last lines of the log. */
  tail: string;
  report?: Report;
}

/** A pid alone may have been reused. With its start time it names one process for good. */
export interface Identity {
  pid: number;
  started: string;
}

export interface ProcessEntry extends Identity {
  parent: number;
  group: number;
  session?: number;
  /** Read on demand: the environment costs far more than the rest. */
  markers(): string[];
}

export interface ProcessTable {
  /** With `since`, processes that are older than that one may be left out. */
  list(since?: Identity): ProcessEntry[];
  find(pid: number): ProcessEntry | undefined;
}
