import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { runJob } from '../lib/process/job.js';
import type { JobResult, JobSpec } from '../lib/process/types.js';
import { digest } from '../lib/text.js';
import type { AttemptFailure } from '../run/event-parts.js';
import { Git } from '../workspace/git/git.js';
import type { Lane } from '../workspace/lanes/lane.js';
import { laneEnv } from '../workspace/lanes/setup/env.js';
import { findSetup } from '../workspace/lanes/setup/install-command.js';
import { DISK_FULL, isLowOnSpace } from './faults.js';
import type { Needs } from './services.js';

export type LaneCommandNeeds = Needs<'stored' | 'recorder' | 'readSettings' | 'redactor' | 'stop'>;

const TRIES_WHEN_KILLED = 3;

/** Thrown when a command was ended from outside, and so says nothing about the work. */
class Interrupted extends Error {}

export async function orIfInterrupted<T>(fallback: NoInfer<T>, step: Promise<T>): Promise<T> {
  try {
    return await step;
  } catch (error) {
    if (error instanceof Interrupted) return fallback;
    throw error;
  }
}

export interface LaneCommand extends Pick<JobSpec, 'argv' | 'cwd' | 'input' | 'timeoutMs'> {
  /** Relative to the run's folder. */
  log: string;
  env?: JobSpec['env'];
}

export const buildLaneEnv = (lane: Lane, additions: JobSpec['env'] = {}): JobSpec['env'] => ({
  ...laneEnv(lane.paths, process.env),
  RALPH_LANE: String(lane.number),
  ...additions,
});

export const hasPassed = ({ end, exitCode }: JobResult): boolean => end === 'exited' && exitCode === 0;

/** Runs a check, a hook or the set-up. One that was killed gave no answer, and is run again. */
export async function runInLane(
  run: LaneCommandNeeds,
  lane: Lane,
  command: LaneCommand,
  signal: AbortSignal,
): Promise<JobResult> {
  for (let tries = 1; ; tries++) {
    if (signal.aborted) throw new Interrupted();
    const folder = run.stored.path('jobs', randomUUID());
    const env = buildLaneEnv(lane, { PWD: command.cwd, ...command.env });
    lane.markUsed();
    const spec = {
      ...command,
      folder,
      env,
      log: run.stored.path(command.log),
      owner: run.stored.owners.commands,
      secrets: run.redactor.values,
    };
    const result = await runJob(spec, signal);
    await rm(folder, { recursive: true, force: true });
    if (!hasPassed(result) && isLowOnSpace(lane.root)) run.stop.halt(DISK_FULL);
    if (result.end === 'stopped' || run.recorder.state.halt?.message === DISK_FULL) throw new Interrupted();
    if (!['killed', 'lost'].includes(result.end) || tries === TRIES_WHEN_KILLED) return result;
  }
}

export function describeFailure(
  cause: AttemptFailure['cause'],
  what: string,
  log: string,
  result: JobResult,
): AttemptFailure {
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
  run: LaneCommandNeeds,
  lane: Lane,
  { files, head, log }: Preparation,
  signal: AbortSignal,
): Promise<AttemptFailure | undefined> {
  await lane.open(files, head);
  const setup = findSetup(lane.paths, run.readSettings().setup);
  if (!setup || setup.fingerprint === lane.setup?.setupDone) return undefined;

  lane.remember({ setupDone: undefined });
  run.recorder.noticeOnce(`Setting up lanes with: ${setup.label}`);
  const command: LaneCommand = {
    argv: ['sh', '-c', setup.command],
    cwd: setup.cwd,
    log,
    timeoutMs: run.readSettings().setup_timeout,
  };
  const result = await runInLane(run, lane, command, signal);
  if (hasPassed(result)) {
    // A hook manager installs itself during set-up.
    const installed = await new Git(lane.root).try(['config', '--local', 'core.hooksPath']);
    lane.remember({
      setupDone: setup.fingerprint,
      hooksPath: lane.setup?.hooksPath ?? (installed.stdout || undefined),
    });
  }
  await lane.open(files, head);
  return hasPassed(result) ? undefined : describeFailure('check', `The set-up \`${setup.label}\``, log, result);
}
