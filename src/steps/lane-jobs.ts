import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { runJob } from '../process/job.js';
import type { JobResult, JobSpec } from '../process/types.js';
import { findSetup, laneEnv } from '../project/lane.js';
import { Git } from '../repo/git.js';
import type { Lane } from '../repo/lane.js';
import type { Failure } from '../run/events.js';
import { digest } from '../support/text.js';
import { DISK_FULL, isLowOnSpace } from './fault.js';
import type { OpenRun } from './open-run.js';

const TRIES_WHEN_KILLED = 3;

/** Thrown when a chore was ended from outside, and so says nothing about the work. */
class Interrupted extends Error {}

export async function orIfInterrupted<T>(fallback: NoInfer<T>, step: Promise<T>): Promise<T> {
  try {
    return await step;
  } catch (error) {
    if (error instanceof Interrupted) return fallback;
    throw error;
  }
}

export interface Chore extends Pick<JobSpec, 'argv' | 'cwd' | 'input' | 'timeoutMs'> {
  /** Relative to the run's folder. */
  log: string;
  env?: JobSpec['env'];
}

export const environmentIn = (lane: Lane, additions: JobSpec['env'] = {}): JobSpec['env'] => ({
  ...laneEnv(lane.site, process.env),
  RALPH_LANE: String(lane.number),
  ...additions,
});

export const hasPassed = ({ end, exitCode }: JobResult): boolean => end === 'exited' && exitCode === 0;

/** Runs a check, a hook or the set-up. One that was killed gave no answer, and is run again. */
export async function runChore(run: OpenRun, lane: Lane, chore: Chore, signal: AbortSignal): Promise<JobResult> {
  for (let tries = 1; ; tries++) {
    if (signal.aborted) throw new Interrupted();
    const folder = run.stored.path('jobs', randomUUID());
    const env = environmentIn(lane, { PWD: chore.cwd, ...chore.env });
    lane.markUsed();
    const spec = {
      ...chore,
      folder,
      env,
      log: run.stored.path(chore.log),
      owner: run.stored.owners.chores,
      secrets: run.secrets,
    };
    const result = await runJob(spec, signal);
    await rm(folder, { recursive: true, force: true });
    if (!hasPassed(result) && isLowOnSpace(lane.root)) run.halt(DISK_FULL);
    if (result.end === 'stopped' || run.ledger.halt?.message === DISK_FULL) throw new Interrupted();
    if (!['killed', 'lost'].includes(result.end) || tries === TRIES_WHEN_KILLED) return result;
  }
}

export function failureOf(cause: Failure['cause'], what: string, log: string, result: JobResult): Failure {
  const how = result.end === 'timeout' ? `ran out of time after ${Math.round(result.elapsedMs / 1000)} s` : 'failed';
  // Times, counts and lanes differ between two runs that fail alike.
  return { cause, log, message: `${what} ${how}.`, signature: digest(what + result.tail.replace(/\d+/g, '')) };
}

export interface Preparation {
  files: string;
  head: string;
  /** Where the set-up's output goes, if it has to run. */
  log: string;
}

/** Opens a lane with the dependencies that its files ask for. Gives the failure if they cannot be installed. */
export async function prepareLane(
  run: OpenRun,
  lane: Lane,
  { files, head, log }: Preparation,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  await lane.open(files, head);
  const setup = findSetup(lane.site, run.settings.setup);
  if (!setup || setup.fingerprint === lane.furnishings?.setupDone) return undefined;

  lane.remember({ setupDone: undefined });
  run.tellOnce(`Setting up lanes with: ${setup.label}`);
  const chore: Chore = {
    argv: ['sh', '-c', setup.command],
    cwd: setup.cwd,
    log,
    timeoutMs: run.settings.setup_timeout,
  };
  const result = await runChore(run, lane, chore, signal);
  if (hasPassed(result)) {
    // A hook manager installs itself during set-up.
    const installed = await new Git(lane.root).try(['config', '--local', 'core.hooksPath']);
    lane.remember({
      setupDone: setup.fingerprint,
      hooksPath: lane.furnishings?.hooksPath ?? (installed.stdout || undefined),
    });
  }
  await lane.open(files, head);
  return hasPassed(result) ? undefined : failureOf('check', `The set-up \`${setup.label}\``, log, result);
}
