export type Access = 'write' | 'read' | 'none';

/** What a process may do at a real path that exists, and below it as far as the next rule. */
export interface Rule {
  path: string;
  access: Access;
  /**
   * `records`: the checkout or our own state, which no setting opens to writes.
   * `settings`: a tool's settings inside a folder in which the tool must be able to make files.
   */
  guards?: 'records' | 'settings';
}

/** Outer paths come before inner ones, and the innermost rule decides. What no rule covers can only be read. */
export interface Policy {
  rules: Rule[];
  /** Added to the environment. */
  env: Record<string, string> & { TMPDIR: string };
}

export type Argv = [string, ...string[]];
export type SandboxBackendName = 'bubblewrap' | 'landlock' | 'sandbox-exec';

/** A way to enforce a policy on this machine. */
export interface SandboxBackend {
  name: SandboxBackendName;
  program: string;
}

export interface Sandbox {
  backend: SandboxBackend;
  policy: Policy;
}

/** Where one tool keeps its files. All paths are absolute. */
export interface ToolPaths {
  /** Folders that it must write to. */
  state: string[];
  /** Files that it locks, in a folder that it need not write to. */
  locks?: string[];
  /** Files in its state, and folders ending in a slash, that say what the tool runs when it is next started. */
  settings?: string[];
  /** Hidden paths that it signs in with. */
  credentials?: string[];
  /** Whether to make its folders when they are missing, which it could not do from inside. */
  isUsed: () => boolean;
}
