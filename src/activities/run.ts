import { ApplicationFailure, Context } from '@temporalio/activity';
import type {
  AgentOrder,
  AgentStep,
  CandidateRef,
  InFlight,
  Landing,
  Outlook,
  RunOutcome,
  Stacking,
  Standing,
  TaskRef,
  Verdict,
} from '../contract.js';
import { Unreachable } from '../fleet/remote.js';
import { runAgent } from '../steps/agent.js';
import { checkCandidate } from '../steps/check.js';
import { commitCandidate } from '../steps/commit.js';
import { sendBack } from '../steps/failure.js';
import { causeOf, isDiskFull } from '../steps/fault.js';
import { finishRun } from '../steps/finish.js';
import { land } from '../steps/land.js';
import { orIfInterrupted } from '../steps/lane-jobs.js';
import { look } from '../steps/look.js';
import type { OpenRun } from '../steps/open-run.js';
import { writeRecord } from '../support/files.js';
import { heartbeating } from './heartbeat.js';

export interface RunActivities {
  look(order: { run: string } & InFlight): Promise<Outlook>;
  writeApproach(order: AgentOrder): Promise<Standing>;
  reviewApproach(order: AgentOrder): Promise<Standing>;
  implement(order: AgentOrder): Promise<Standing>;
  askSecondOpinion(order: AgentOrder): Promise<Standing>;
  commit(order: TaskRef & { onto: string }): Promise<Stacking>;
  check(order: CandidateRef & { alone: boolean }): Promise<Verdict>;
  land(order: CandidateRef): Promise<Landing>;
  sendBack(order: TaskRef): Promise<void>;
  finish(order: { run: string; cancelled: boolean }): Promise<RunOutcome>;
}

/** Gives the run with that id if this worker serves it. */
export type RunSource = (id: string) => Promise<OpenRun | undefined>;

const TRIES_PER_FAULT = 5;

export function createRunActivities(open: RunSource): RunActivities {
  const faults = new Map<string, number>();

  const agent = (step: AgentStep): RunActivities['implement'] =>
    activity((run, order: AgentOrder) => {
      const context = Context.current();
      if (run.manifest.fleet) writeRecord(run.stored.path('tokens', order.task), context.info.base64TaskToken);
      // On one machine, an agent works on through a timeout (the laptop slept), and the retry joins it.
      const isMeant = (): boolean => run.manifest.fleet || context.cancellationDetails?.cancelRequested === true;
      return runAgent(run, step, order, signalFor(run, isMeant));
    });

  return {
    look: activity((run, inFlight) => look(run, inFlight)),
    writeApproach: agent('approach'),
    reviewApproach: agent('approach-review'),
    implement: agent('implement'),
    askSecondOpinion: agent('second-opinion'),
    commit: activity((run, { task, onto }) =>
      orIfInterrupted({ outcome: 'withdrawn' }, commitCandidate(run, task, onto, signalFor(run))),
    ),
    check: activity((run, { task, commit, alone }) =>
      orIfInterrupted('stale', checkCandidate(run, task, commit, alone, signalFor(run))),
    ),
    land: activity((run, { task, commit }) => land(run, task, commit)),
    sendBack: activity(async (run, { task }) => sendBack(run, task)),
    finish: activity(async (run, order) => {
      const { kind, done, total } = await finishRun(run, order);
      return { kind, done, total };
    }),
  };

  function activity<Order extends { run: string; task?: string }, Result>(
    step: (run: OpenRun, order: Order) => Promise<Result>,
  ): (order: Order) => Promise<Result> {
    return heartbeating(async (order: Order) => {
      const run = await open(order.run);
      if (!run || run.manifest.workflowId !== Context.current().info.workflowExecution?.workflowId)
        throw refusal('run');
      try {
        await run.site.pull();
        if ('task' in order && !run.ledger.tasks.has(order.task ?? '') && !run.ledger.records.has(order.task ?? ''))
          throw refusal('task');
        const result = await step(run, order);
        await run.site.push();
        return result;
      } catch (error) {
        throw error instanceof ApplicationFailure ? error : failureFor(run, error);
      }
    });
  }

  /** Counts faults here, because Temporal's own count of tries also goes up when a worker dies. */
  function failureFor(run: OpenRun, error: unknown): ApplicationFailure {
    const { info, cancellationSignal } = Context.current();
    const name = `${info.workflowExecution?.runId} ${info.activityId}`;
    // Like a lost machine, a remote that is out of reach is waited for.
    if (!(error instanceof Unreachable)) faults.set(name, (faults.get(name) ?? 0) + 1);
    const nonRetryable =
      !cancellationSignal.aborted && (isDiskFull(error) || (faults.get(name) ?? 0) >= TRIES_PER_FAULT);
    const message = run.hide(causeOf(error));
    if (nonRetryable) run.halt(message);
    return ApplicationFailure.create({ message, nonRetryable });
  }
}

const refusal = (what: string): ApplicationFailure =>
  ApplicationFailure.nonRetryable(`This worker serves no such ${what}.`);

/** Aborts when the run stops or the activity is cancelled. */
function signalFor(run: OpenRun, isMeant = (): boolean => true): AbortSignal {
  const { cancellationSignal } = Context.current();
  const cancelled = new AbortController();
  cancellationSignal.addEventListener('abort', () => isMeant() && cancelled.abort());
  return AbortSignal.any([cancelled.signal, run.stopping.signal]);
}
