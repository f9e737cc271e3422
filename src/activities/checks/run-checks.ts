// Runs checks in a lane, and reads what the red ones printed.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { readIfThere } from '../../lib/files.js';
import type { JobResult } from '../../lib/process/types.js';
import type { AttemptFailure } from '../../run/event-parts.js';
import { readFailures } from '../../workspace/checks/failures/read.js';
import type { FailureReport } from '../../workspace/checks/failures/types.js';
import { putWholesFirst } from '../../workspace/checks/shared-commands.js';
import type { Check } from '../../workspace/checks/types.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import { findRefusal, sandboxFor } from '../confinement.js';
import { hasPassed, prepareLane, runInLane, type LaneCommand, type LaneCommandNeeds } from '../lane-commands.js';
import type { Needs } from '../services.js';
import type { ListNeeds } from './list-checks.js';

export type CheckNeeds = ListNeeds & LaneCommandNeeds & Needs<'checkLock' | 'checkSlots'>;

/** One run of one check. */
export interface CheckRun {
  check: Check;
  log: string;
  job: JobResult;
  ranConcurrently: boolean;
  /** Undefined if it passed. */
  report?: FailureReport;
  /** The path that the sandbox refused a red check, and how to open it. */
  refusal?: string;
}

/** The run of the same check, among those of another round. */
export const findRun = (runs: CheckRun[], { check }: CheckRun): CheckRun | undefined =>
  runs.find((each) => each.check === check);

export interface CheckRequest {
  commit: string;
  checks: Check[];
  /** The folder for the logs, relative to the run's. */
  logs: string;
  /** No other check may run meanwhile. */
  alone: boolean;
  signal: AbortSignal;
  taskId?: string;
  /** Called once the lane is set up. */
  afterSetUp?(lane: Lane): Promise<void>;
  onStart?(check: Check, log: string, lane: Lane): void;
  /** Whether the checks after this one are not worth running. */
  isLast?(done: CheckRun): boolean;
  /** Whether any failure settles it, so that the failures need not all be listed. */
  allowsNothing?(check: Check): boolean;
}

/** The checks run in order, so that tests find what a build has made, as they would in a fresh clone. */
export async function runChecks(
  run: CheckNeeds,
  lane: Lane,
  request: CheckRequest,
): Promise<{ runs: CheckRun[]; setupFailure?: AttemptFailure }> {
  const { commit, signal } = request;
  const log = nameLog(request, 'setup');
  const setupFailure = await prepareLane(run, lane, { files: commit, head: commit, log }, signal);
  if (setupFailure) return { runs: [], setupFailure };
  await request.afterSetUp?.(lane);

  const runs: CheckRun[] = [];
  /** The checks that have passed and that ran other checks as their steps, which need not run again. */
  const passedWithParts = new Map<string | undefined, CheckRun>();
  for (const check of putWholesFirst(request.checks)) {
    const whole = passedWithParts.get(check.partOf);
    if (whole) {
      runs.push({ ...whole, check, job: { ...whole.job, elapsedMs: 0 } });
      continue;
    }
    // A check that rewrites the commit's files must not help the next.
    if (runs.length) await lane.restoreTrackedFiles(commit);
    let done = await runCheck(run, lane, request, check, check.command);
    // Only the project's own command can pass a check. The other tells which failures it has.
    if (done.report?.skipsPackages && check.inEveryPackage && !request.allowsNothing?.(check)) {
      await lane.restoreTrackedFiles(commit);
      const everywhere = await runCheck(run, lane, request, check, check.inEveryPackage);
      if (everywhere.report) done = everywhere;
    }
    runs.push(done);
    // If it rewrote the commit's files, its later parts have judged other files than the commit's.
    const hasParts = !done.report && request.checks.some(({ partOf }) => partOf === check.name);
    if (hasParts && (await lane.differences()).every(({ state }) => state === 'new'))
      passedWithParts.set(check.name, done);
    if (request.isLast?.(done)) break;
  }
  return { runs };
}

/** A commit that is checked again gets logs of its own. */
const nameLog = ({ logs, commit }: CheckRequest, what: string): string =>
  join(logs, `${what}-${commit.slice(0, 10)}-${randomUUID().slice(0, 6)}.log`);

async function runCheck(
  run: CheckNeeds,
  lane: Lane,
  request: CheckRequest,
  check: Check,
  script: string,
): Promise<CheckRun> {
  const { check_timeout: timeoutMs, serial_checks: isSerial } = run.readSettings();
  const log = nameLog(request, 'check');
  const env = { CI: '1', RALPH_TASK_ID: request.taskId };
  const command: LaneCommand = { argv: ['sh', '-c', script], cwd: join(lane.root, check.folder), env, log, timeoutMs };
  const { result: job, ranConcurrently } = await run.checkLock.run(request.alone || isSerial, () => {
    request.onStart?.(check, log, lane);
    return runInLane(run, lane, command, request.signal);
  });
  const report = hasPassed(job) ? undefined : readReport(run.stored.path(log), job, lane, check);
  const refusal = report && findRefusal({ sandbox: await sandboxFor(run, lane), log: run.stored.path(log) });
  return { check, log, job, ranConcurrently, report, refusal };
}

function readReport(log: string, { end }: JobResult, { root }: Lane, { steps }: Check): FailureReport {
  const report = readFailures(readIfThere(log)?.toString() ?? '', root, steps);
  return end === 'exited' ? report : { ...report, foundNoTests: false, isComplete: false, stopsEarly: false };
}
