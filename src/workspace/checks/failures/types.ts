export interface Failure {
  /** The same in every lane and after unrelated edits: it holds no line number, time or absolute path. */
  id: string;
  message: string;
}

export interface FailureReport {
  /** An id is repeated once for each occurrence. */
  failures: Failure[];
  /** How many tests passed, where a runner said so. */
  passed?: number;
  /** A test runner had nothing to run, and nothing else went wrong. */
  foundNoTests: boolean;
  /** The failures can be trusted to be the whole reason why the check is red. */
  isComplete: boolean;
  /** It is incomplete only in that the steps after the red one never ran, as in `tsc && vite build`. */
  stopsEarly?: boolean;
  /** A tool that runs scripts in many packages gave up at the first that failed. */
  skipsPackages?: boolean;
}

/** What one tool's part of the output says. */
export interface FailureReading {
  failures: Failure[];
  passed?: number;
  foundNoTests?: boolean;
  isComplete: boolean;
}

export interface FailureReader {
  /** Matches the commands that write this kind of output. */
  command: RegExp;
  /** Undefined if the text holds nothing of this tool's. `commands` are those known to have run. */
  read(text: string, commands: string[]): FailureReading | undefined;
}
