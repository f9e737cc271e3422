// How a git command is made to end: at its deadline, or soon after its run is told to stop.
import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import ms from 'ms';
import { killTree } from '../../lib/process/kill-tree.js';
import { MARKERS } from '../../lib/process/markers.js';
import { identify } from '../../lib/process/table.js';
import { GitStoppedError, GitTimeoutError, type GitError } from './errors.js';

export type Env = Record<string, string | undefined>;

/** Room to check out a huge repository, and to fetch its LFS files on the way. */
export const DEFAULT_TIMEOUT_MS = ms('1h');
/** After a stop, a command that was under way gets this long, so that only a slow one is cut short. */
const STOP_GRACE_MS = 1000;
/** A stopping run still needs git to save its agents' files. Each such command gets this long. */
const AFTER_STOP_MS = 5000;

export interface GitCommand {
  args: string[];
  cwd: string;
  timeoutMs: number;
}

/** A git process that has been started. */
export interface GitProcess<T> {
  answer: Promise<T>;
  /** Ends it with all that it has started: filters, signers, ssh. */
  kill(): Promise<void>;
}

const stopSignals = new AsyncLocalStorage<AbortSignal>();
/** By stop signal, the commands that it cut short. Started again, they would hang again. */
const cutShort = new WeakMap<AbortSignal, Set<string>>();

/** Every git command that `action` leads to, however indirectly, heeds the signal. */
export function withGitStopSignal<T>(signal: AbortSignal, action: () => T): T {
  // Each command under way listens, and Node warns of more than ten listeners.
  setMaxListeners(0, signal);
  return stopSignals.run(signal, action);
}

/** Gives the process's answer. If that takes too long, rejects once none of its processes is left. */
export async function withDeadline<T>({ args, cwd, timeoutMs }: GitCommand, start: () => GitProcess<T>): Promise<T> {
  const signal = stopSignals.getStore();
  const name = JSON.stringify([cwd, args]);
  const stopped = (): GitError => new GitStoppedError(args, 'it was still running when the run stopped.');
  const timedOut = (): GitError => new GitTimeoutError(args, `it did not finish within ${ms(timeoutMs)}.`);
  if (signal && cutShort.get(signal)?.has(name)) throw stopped();

  const started = start();
  const timers: NodeJS.Timeout[] = [];
  let onStop = (): void => undefined;
  const late = new Promise<{ error: GitError }>((resolve) => {
    const failAfter = (delayMs: number, error: () => GitError): void =>
      void timers.push(setTimeout(() => resolve({ error: error() }), delayMs));
    failAfter(timeoutMs, timedOut);
    if (signal?.aborted) failAfter(AFTER_STOP_MS, stopped);
    signal?.addEventListener('abort', (onStop = () => failAfter(STOP_GRACE_MS, stopped)));
  });
  try {
    const first = await Promise.race([started.answer.then((answer) => ({ answer })), late]);
    if ('answer' in first) return first.answer;
    if (signal?.aborted) cutShort.set(signal, new Set(cutShort.get(signal)).add(name));
    await started.kill();
    throw first.error;
  } finally {
    for (const timer of timers) clearTimeout(timer);
    signal?.removeEventListener('abort', onStop);
  }
}

interface Child {
  pid?: number;
  exitCode: number | null;
  signalCode: string | null;
}

/** An environment by which one command's descendants are found, even those that leave its process group. */
export function markCommand(env: Env): { env: Env; kill: (child?: Child) => Promise<void> } {
  const marker = `git-${randomUUID()}`;
  return {
    env: { ...env, [MARKERS]: [env[MARKERS], marker].filter(Boolean).join(',') },
    kill(child) {
      // Once the child has been reaped, its number may be a stranger's.
      const pid = child?.exitCode === null && !child.signalCode ? child.pid : undefined;
      return killTree({ marker, rootProcess: pid ? identify(pid) : undefined, session: pid });
    },
  };
}
