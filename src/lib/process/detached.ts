import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';

export interface DetachedOptions {
  cwd: string;
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
  /** A file that takes its output, in place of what the file held. */
  log?: string;
  /** Opens a channel for `send`. */
  ipc?: boolean;
}

/** Starts a process that outlives this one and its terminal, and that does not keep this one from exiting. */
export function spawnDetached(program: string, args: string[], { cwd, env, log, ipc }: DetachedOptions): ChildProcess {
  const output = log === undefined ? 'ignore' : openSync(log, 'w', 0o600);
  try {
    const child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: ['ignore', output, output, ...(ipc ? ['ipc' as const] : [])],
    });
    child.unref();
    return child;
  } finally {
    if (output !== 'ignore') closeSync(output);
  }
}
