import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { killTree } from './kill-tree.js';
import { spawnJob, type Exit } from './spawn.js';
import { openOutput, type ReaderFactory } from './output.js';
import { closeJob, isWanted, readJob, readResult, saveJob, type JobRecord } from './records.js';
import { identify } from './table.js';
import type { JobResult, JobSpec } from './types.js';

type End = JobResult['end'];

const TICK_MS = 50;
/** A longer gap between ticks means that the machine slept, and counts only this much. */
const LONGEST_TICK_MS = 250;
/** Once the job's processes are gone its pipes close at once, unless a process that we cannot find holds them. */
const DRAIN_MS = 200;
/** What a shell reports when its child got SIGKILL or SIGTERM. */
const KILLED_CODES = [137, 143];

const supervisor = identify(process.pid);

/** Takes a job from its start to its recorded result. Throws if the disk fails, but leaves no process even then. */
export async function supervise(
  spec: JobSpec,
  job: JobRecord,
  terminated: AbortSignal,
  createReader: ReaderFactory,
): Promise<void> {
  const output = openOutput(spec, createReader);
  const clock = { elapsedMs: 0, lastOutputMs: 0, lastTick: performance.now() };
  const tick = () => {
    const now = performance.now();
    clock.elapsedMs += Math.min(now - clock.lastTick, LONGEST_TICK_MS);
    clock.lastTick = now;
  };
  const reasonToEnd = (): End | undefined => {
    if (output.fault() || !isWanted(job)) return 'stopped';
    if (terminated.aborted) return 'killed';
    const silentMs = clock.elapsedMs - clock.lastOutputMs;
    const isLate = clock.elapsedMs >= spec.timeoutMs;
    const isIdle = silentMs >= (spec.idleTimeoutMs ?? Infinity);
    const lingerMs = output.lingerMs();
    // An agent that has given its result has finished, whichever limit ends its process.
    if (lingerMs !== undefined) return isLate || isIdle || silentMs >= lingerMs ? 'exited' : undefined;
    if (isLate) return 'timeout';
    return isIdle ? 'idle' : undefined;
  };

  try {
    const { pid, stdout, stderr, exit } = spawnJob(spec, job.marker);
    const rootProcess = pid ? identify(pid) : undefined;
    const drained = output.follow(stdout, stderr, () => (clock.lastOutputMs = clock.elapsedMs));
    let ticker: NodeJS.Timeout | undefined;
    let ending: Exit & { end: End };
    try {
      if (rootProcess) saveJob({ ...job, rootProcess });
      ending = await new Promise((resolve) => {
        void exit.then((exited) => resolve({ ...exited, end: isWanted(job) ? classifyExit(exited) : 'stopped' }));
        ticker = setInterval(() => {
          tick();
          const end = reasonToEnd();
          if (end) resolve({ end });
        }, TICK_MS);
      });
      tick();
    } finally {
      clearInterval(ticker);
      await killTree({ marker: job.marker, rootProcess, session: pid, since: rootProcess ?? supervisor });
      // The extra turn reads what is waiting in the pipes, should the timer come due first on a busy machine.
      await Promise.race([drained, sleep(DRAIN_MS).then(() => nextTurn())]);
      stdout.destroy();
      stderr.destroy();
    }

    const { end, exitCode } = ending;
    const result = { end, exitCode, elapsedMs: Math.round(clock.elapsedMs), ...output.finish(ending) };
    // Others close the job when this supervisor is too slow to stop it, and may have reused the folder since.
    if (isStillOpen(job)) closeJob(job, result);
    if (output.fault()) throw output.fault();
  } finally {
    output.close();
  }
}

const classifyExit = ({ exitCode }: Exit): End =>
  exitCode === undefined || KILLED_CODES.includes(exitCode) ? 'killed' : 'exited';

const isStillOpen = (job: JobRecord) => !readResult(job.folder) && (readJob(job.folder) ?? job).marker === job.marker;
