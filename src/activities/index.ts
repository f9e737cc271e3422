import { ApplicationFailure, Context } from '@temporalio/activity';
import type {
  AgentInput,
  AgentStep,
  CandidateRef,
  CheckVerdict,
  CommitResult,
  InFlight,
  LandResult,
  RunOutcome,
  Schedule,
  TaskProgress,
  TaskRef,
} from '../contract.js';
import { Unreachable } from '../run/fleet/remote.js';
import { withGitStopSignal } from '../workspace/git/deadline.js';
import { runAgent } from './agent/run-agent.js';
import { checkCandidate } from './checks/run-checks.js';
import { commitCandidate } from './commit/build-candidate.js';
import { land } from './commit/land.js';
import { describeFault, isDiskFull } from './faults.js';
import { heartbeating } from './heartbeat.js';
import { orIfInterrupted } from './lane-commands.js';
import type { Needs, RunServices } from './services.js';
import { rejectCandidate } from './state/charge-attempt.js';
import { finishRun } from './state/finish.js';
import { syncAndPick } from './state/sync-and-pick.js';

export interface RunActivities {
  look(input: { run: string } & InFlight): Promise<Schedule>;
  writeApproach(input: AgentInput): Promise<TaskProgress>;
  reviewApproach(input: AgentInput): Promise<TaskProgress>;
  implement(input: AgentInput): Promise<TaskProgress>;
  askSecondOpinion(input: AgentInput): Promise<TaskProgress>;
  commit(input: TaskRef & { onto: string }): Promise<CommitResult>;
  check(input: CandidateRef & { alone: boolean }): Promise<CheckVerdict>;
  land(input: CandidateRef): Promise<LandResult>;
  sendBack(input: TaskRef): Promise<void>;
  finish(input: { run: string; cancelled: boolean }): Promise<RunOutcome>;
}

/** Gives the run with that id if this worker serves it. */
export type RunSource = (id: string) => Promise<RunServices | undefined>;

const TRIES_PER_FAULT = 5;

export function createRunActivities(open: RunSource): RunActivities {
  const faults = new Map<string, number>();

  const agent = (step: AgentStep): RunActivities['implement'] =>
    activity((run, input: AgentInput) => {
      const context = Context.current();
      run.backend.saveTaskToken(input.task, context.info.base64TaskToken);
      // On one machine, an agent works on through a timeout (the laptop slept), and the retry joins it.
      const isIntended = (): boolean =>
        !run.backend.isOnlyWorker || context.cancellationDetails?.cancelRequested === true;
      return runAgent(run, step, input, createStopSignal(run, isIntended));
    });

  return {
    look: activity((run, inFlight) => syncAndPick(run, inFlight)),
    writeApproach: agent('approach'),
    reviewApproach: agent('approach-review'),
    implement: agent('implement'),
    askSecondOpinion: agent('second-opinion'),
    commit: activity((run, { task, onto }) =>
      orIfInterrupted({ outcome: 'withdrawn' }, commitCandidate(run, task, onto, createStopSignal(run))),
    ),
    check: activity((run, { task, commit, alone }) =>
      orIfInterrupted('stale', checkCandidate(run, task, commit, alone, createStopSignal(run))),
    ),
    land: activity((run, { task, commit }) => land(run, task, commit)),
    sendBack: activity(async (run, { task }) => rejectCandidate(run, task)),
    finish: activity(async (run, input) => {
      const { kind, done, total } = await finishRun(run, input);
      return { kind, done, total };
    }),
  };

  function activity<Input extends { run: string; task?: string }, Result>(
    step: (run: RunServices, input: Input) => Promise<Result>,
  ): (input: Input) => Promise<Result> {
    return heartbeating(async (input: Input) => {
      const run = await open(input.run);
      if (!run || run.stored.manifest.workflowId !== Context.current().info.workflowExecution?.workflowId)
        throw refusal('run');
      try {
        await withGitStopSignal(run.stop.signal, () => run.backend.pull());
        if (
          'task' in input &&
          !run.recorder.state.tasks.has(input.task ?? '') &&
          !run.recorder.state.records.has(input.task ?? '')
        )
          throw refusal('task');
        const result = await withGitStopSignal(run.stop.signal, () => step(run, input));
        await withGitStopSignal(run.stop.signal, () => run.backend.push());
        void run.notifier.sendNews();
        return result;
      } catch (error) {
        throw error instanceof ApplicationFailure ? error : toActivityFailure(run, error);
      }
    });
  }

  /** Counts faults here, because Temporal's own count of tries also goes up when a worker dies. */
  function toActivityFailure(run: Needs<'redactor' | 'stop'>, error: unknown): ApplicationFailure {
    const { info, cancellationSignal } = Context.current();
    const name = `${info.workflowExecution?.runId} ${info.activityId}`;
    // Like a lost machine, a remote that is out of reach is waited for.
    if (!(error instanceof Unreachable)) faults.set(name, (faults.get(name) ?? 0) + 1);
    const nonRetryable =
      !cancellationSignal.aborted && (isDiskFull(error) || (faults.get(name) ?? 0) >= TRIES_PER_FAULT);
    const message = run.redactor.redact(describeFault(error));
    if (nonRetryable) run.stop.halt(message);
    return ApplicationFailure.create({ message, nonRetryable });
  }
}

const refusal = (what: string): ApplicationFailure =>
  ApplicationFailure.nonRetryable(`This worker serves no such ${what}.`);

/** Aborts when the run stops or the activity is cancelled. */
function createStopSignal(run: Needs<'stop'>, isIntended = (): boolean => true): AbortSignal {
  const { cancellationSignal } = Context.current();
  const cancelled = new AbortController();
  cancellationSignal.addEventListener('abort', () => isIntended() && cancelled.abort());
  return AbortSignal.any([cancelled.signal, run.stop.signal]);
}
