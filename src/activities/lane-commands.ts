import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { runJob } from '../lib/process/job.js';
import type { JobResult, JobSpec } from '../lib/process/types.js';
import { digest, oneLine } from '../lib/text.js';
import type { AttemptFailure } from '../run/event-parts.js';
import type { Lane } from '../workspace/lanes/lane.js';
import { setUpLane, type LaneContents } from '../workspace/lanes/prepare.js';
import { laneEnv } from '../workspace/lanes/setup/env.js';
import { hasCommitHooks } from '../workspace/lanes/setup/hooks.js';
import { findSetup } from '../workspace/lanes/setup/install-command.js';
import { findNetworkFailure } from '../workspace/lanes/setup/network-failure.js';
import { reportRefusal, sandboxFor, withPrivateDependencies, type ConfinementNeeds } from './confinement.js';
import { DISK_FULL, isLowOnSpace } from './faults.js';
import type { Needs } from './services.js';

export type LaneCommandNeeds = ConfinementNeeds & Needs<'stored' | 'redactor' | 'stop' | 'lanes'>;

const TRIES_WHEN_KILLED = 3;
/** The pauses between tries of a set-up that cannot reach the network. They come to about five minutes. */
const NETWORK_WAITS_MS = [2, 5, 10, 20, 30, 60, 60, 60, 60].map((seconds) => seconds * 1000);

/** Thrown when a command was ended from outside, and so says nothing about the work. */
export class Interrupted extends Error {}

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

export const buildLaneEnv = (lane: Lane, additions: JobSpec['env'] = {}, cwd = lane.cwd): JobSpec['env'] => ({
  ...laneEnv(lane.paths, process.env, cwd),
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
    const env = buildLaneEnv(lane, { PWD: command.cwd, ...command.env }, command.cwd);
    const spec = {
      ...command,
      folder,
      env,
      log: run.stored.path(command.log),
      owner: run.stored.owners.commands,
      secrets: run.redactor.values,
      sandbox: await sandboxFor(run, lane),
    };
    const result = await runJob(spec, signal);
    await rm(folder, { recursive: true, force: true });
    if (!hasPassed(result)) reportRefusal(run, spec);
    const isDiskFull = !hasPassed(result) && isLowOnSpace(lane.root);
    if (isDiskFull) run.stop.failWorker(DISK_FULL);
    if (result.end === 'stopped' || isDiskFull || run.recorder.state.halt?.message === DISK_FULL)
      throw new Interrupted();
    if (!['killed', 'lost'].includes(result.end) || tries === TRIES_WHEN_KILLED) return result;
    // Failures are counted from the log, so it must hold only the last try.
    if (existsSync(spec.log)) await rename(spec.log, spec.log.replace(/(\.log)?$/, `-killed-${tries}$1`));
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

export interface Preparation extends LaneContents {
  /** Where the set-up's output goes, if it has to run. */
  log: string;
}

/**
 * Gives a lane what a fresh clone of its files would have after set-up, and removes all else. Gives the failure if
 * set-up fails. No work is to blame for the network, so that is waited for, and halts the run if it stays away.
 */
export async function prepareLane(
  run: LaneCommandNeeds,
  lane: Lane,
  preparation: Preparation,
  signal: AbortSignal,
  networkWaitsMs = NETWORK_WAITS_MS,
): Promise<AttemptFailure | undefined> {
  const { log } = preparation;
  const { leftOut } = await run.lanes.readUserFiles();
  if (leftOut.length)
    run.recorder.noticeOnce(
      `Lanes do without ${leftOut.join(', ')}, for its size. To have it there, name it in the setting \`copy\`.`,
    );

  for (let tries = 0; ; tries++) {
    const failed = await setUpLane(run.lanes, lane, preparation, async (where, { command, label, cwd }) => {
      run.recorder.noticeOnce(`Setting up lanes with: ${label}`);
      const timeoutMs = run.readSettings().setup_timeout;
      const result = await withPrivateDependencies(run, (env) =>
        runInLane(run, where, { argv: ['sh', '-c', command], cwd, env, log, timeoutMs }, signal),
      );
      return hasPassed(result) ? undefined : { what: `The set-up \`${label}\``, result };
    });
    if (!failed) return undefined;
    const cause = findNetworkFailure(failed.result.tail);
    if (cause === undefined) return describeFailure('check', failed.what, log, failed.result);

    const waitMs = networkWaitsMs[tries];
    if (waitMs === undefined) {
      const hint = `Its output is in ${run.stored.path(log)}. When the network is back, run \`ralph-temporal resume\`.`;
      run.stop.failWorker(`${failed.what} cannot reach the network: ${oneLine(cause, 300)}\n${hint}`);
      throw new Interrupted();
    }
    run.recorder.noticeOnce(`${failed.what} cannot reach the network. It is tried again for five minutes.`);
    await sleep(waitMs, undefined, { signal }).catch(() => Promise.reject(new Interrupted()));
  }
}

/** Readies a lane that is open for `git commit`, if that would run a hook. Set-up itself may install one. */
export async function prepareHooks(
  run: LaneCommandNeeds,
  lane: Lane,
  preparation: Preparation,
  signal: AbortSignal,
): Promise<{ hasHooks: boolean; failure?: AttemptFailure }> {
  const hadHooks = await hasCommitHooks(lane.root);
  if (!hadHooks && !findSetup(lane.paths, run.lanes.setupOverride)?.generate) return { hasHooks: false };
  const failure = await prepareLane(run, lane, preparation, signal);
  return { hasHooks: hadHooks || (await hasCommitHooks(lane.root)), failure };
}
