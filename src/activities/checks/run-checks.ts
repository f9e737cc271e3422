import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { CheckVerdict } from '../../contract.js';
import type { JobResult } from '../../lib/process/types.js';
import { digest } from '../../lib/text.js';
import type { Task } from '../../plan/types.js';
import type { AttemptFailure, CheckResult } from '../../run/event-parts.js';
import { aboutTask, getRecord, type RunState } from '../../run/run-state.js';
import { getCandidate } from '../../run/task-state.js';
import { findChecks } from '../../workspace/checks/discover.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import { describeFailure, hasPassed, prepareLane, runInLane, type LaneCommandNeeds } from '../lane-commands.js';
import type { Needs } from '../services.js';
import { findTask } from '../state/plan-store.js';

export type ResolveNeeds = Needs<'stored' | 'repository' | 'readSettings' | 'redactor'>;
export type CheckNeeds = ResolveNeeds &
  LaneCommandNeeds &
  Needs<'plans' | 'lanes' | 'backend' | 'checkLock' | 'singleFlight'>;

export interface CheckInForce {
  command: string;
  /** The command with its secrets hidden, as records know it. */
  name: string;
  folder: string;
  kind: CheckResult['kind'];
}

/** The user's checks, or else those that the project's files give at that commit. */
export async function resolveChecks(run: ResolveNeeds, commit: string, task?: Task): Promise<CheckInForce[]> {
  const { checks, plan_checks: trustsPlan } = run.readSettings();
  const { folder } = run.stored.manifest;
  const named = (commands: string[]): Omit<CheckInForce, 'name'>[] =>
    commands.map((command) => ({ command, folder, kind: 'named' }));
  const own = checks ? named(checks) : await findChecks(run.repository.files(commit), folder);
  return [...own, ...named(trustsPlan && task ? task.commands : [])].map((check) => ({
    ...check,
    name: run.redactor.redact(check.command),
  }));
}

/** A check that we only found, and that was red before the run, binds from the first time that it passes. */
export const isExcused = (state: RunState, name: string, kind: CheckResult['kind']): boolean =>
  kind !== 'named' && state.redAtBase.get(name) === true && !state.turnedGreen.has(name);

/** Runs checks in one lane. What one check builds is there for the next, until the lane is prepared again. */
export class Checker {
  /** A commit that is checked again gets logs of its own. */
  private readonly logSuffix = randomUUID();

  constructor(
    private readonly run: CheckNeeds,
    private readonly lane: Lane,
    private readonly subject: { logs: string; taskId?: string },
    private readonly signal: AbortSignal,
  ) {}

  logOf(commit: string, name: string): string {
    return join(this.subject.logs, `check-${commit.slice(0, 10)}-${digest(name + this.logSuffix, 6)}.log`);
  }

  prepare(commit: string): Promise<AttemptFailure | undefined> {
    return prepareLane(
      this.run,
      this.lane,
      { files: commit, head: commit, log: this.logOf(commit, 'set-up') },
      this.signal,
    );
  }

  execute(
    commit: string,
    { command, name, folder }: CheckInForce,
    alone: boolean,
  ): Promise<{ result: JobResult; ranConcurrently: boolean }> {
    const { run, lane } = this;
    const chore = {
      argv: ['sh', '-c', command] as [string, ...string[]],
      cwd: join(lane.root, folder),
      env: { CI: '1', RALPH_TASK_ID: this.subject.taskId },
      log: this.logOf(commit, name),
      timeoutMs: run.readSettings().check_timeout,
    };
    return run.checkLock.run(alone || run.readSettings().serial_checks, () => runInLane(run, lane, chore, this.signal));
  }

  /** The first time that a check fails, finds out whether it failed before the run too. */
  async learnBaseline(check: CheckInForce): Promise<void> {
    const { run } = this;
    const base = run.recorder.state.rebasedOn ?? run.stored.manifest.base;
    if (run.recorder.state.redAtBase.has(check.name)) return;
    const checks = await resolveChecks(run, base);
    const position = checks.findIndex(({ name }) => name === check.name);
    const isRed = async (lane: Lane): Promise<boolean> => {
      const checker = new Checker(run, lane, this.subject, this.signal);
      if (await checker.prepare(base)) return false;
      for (const earlier of position < 0 ? checks : checks.slice(0, position))
        await checker.execute(base, earlier, false);
      // Alone, or a clash over a port could excuse it for the whole run.
      return !hasPassed((await checker.execute(base, check, true)).result);
    };
    const red = (check.kind === 'named' || position >= 0) && (await run.lanes.borrow(base, isRed));
    if (!run.recorder.state.redAtBase.has(check.name))
      run.recorder.record({ type: 'baseline', command: check.name, red });
  }
}

export async function checkCandidate(
  run: CheckNeeds,
  key: string,
  commit: string,
  alone: boolean,
  signal: AbortSignal,
): Promise<CheckVerdict> {
  const status = getCandidate(getRecord(run.recorder.state, key), commit)?.status;
  if (!status) return 'stale';
  if (status === 'passed' || status === 'awaits-approval') return 'passed';
  const about = aboutTask(run.recorder.state, key);
  const task = findTask(await run.plans.readAt(commit), key);
  const checks = await resolveChecks(run, commit, task);
  const results: CheckResult[] = [];
  let failedConcurrently = false;

  const failure = await run.lanes.borrow(commit, async (lane) => {
    const checker = new Checker(run, lane, { logs: join('logs', key), taskId: task?.id }, signal);
    const setupFailure = checks.length ? await checker.prepare(commit) : undefined;
    if (setupFailure) return setupFailure;
    for (const check of checks) {
      const { name, kind } = check;
      const log = checker.logOf(commit, name);
      run.recorder.record(
        about({ type: 'check-started', commit, command: name, machine: run.backend.machine, lane: lane.number, log }),
      );
      const { result, ranConcurrently } = await checker.execute(commit, check, alone);
      if (!hasPassed(result)) await checker.learnBaseline(check);

      const outcome = hasPassed(result) ? 'passed' : isExcused(run.recorder.state, name, kind) ? 'excused' : 'failed';
      results.push({ command: name, kind, outcome, log, elapsedMs: result.elapsedMs });
      if (outcome !== 'failed') continue;
      failedConcurrently = ranConcurrently;
      return describeFailure('check', `The check \`${name}\``, log, result);
    }
    return undefined;
  });
  run.recorder.record(about({ type: 'checked', commit, results, failure }));
  if (!failure) return 'passed';
  return failedConcurrently ? 'crowded' : 'failed';
}

/** For an agent that will not end while a check is red, and so has to know beforehand which of them bind. */
export async function learnBaselines(run: CheckNeeds, key: string, signal: AbortSignal): Promise<void> {
  const base = run.recorder.state.rebasedOn ?? run.stored.manifest.base;
  const unknown = (await resolveChecks(run, base)).filter(
    ({ kind, name }) => kind !== 'named' && !run.recorder.state.redAtBase.has(name),
  );
  if (!unknown.length) return;
  const learn = (): Promise<void> =>
    run.lanes.borrow(base, async (lane) => {
      const checker = new Checker(run, lane, { logs: join('logs', key) }, signal);
      for (const check of unknown) await checker.learnBaseline(check);
    });
  await run.singleFlight.run('/baselines', learn);
}
