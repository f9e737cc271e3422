import { Context } from '@temporalio/activity';
import type {
  AgentInput,
  AgentResult,
  AgentStep,
  CandidateRef,
  CheckReport,
  CommitResult,
  Explained,
  InFlight,
  LandResult,
  OrderResult,
  RehearsalReport,
  RunSummary,
  Schedule,
  ScheduleReply,
  ScheduleRequest,
  TaskRef,
} from '../contract.js';
import { askOrder, giveUpOrderQuestion, ORDER_SUBJECT } from './agent/ask-order.js';
import { giveUpAgent, runAgent } from './agent/run-agent.js';
import { checkCandidate } from './checks/check-candidate.js';
import { rehearse } from './checks/rehearsal.js';
import { commitCandidate } from './commit/build-candidate.js';
import { land } from './commit/land.js';
import { orIfInterrupted } from './lane-commands.js';
import { reportAgent, reportCheck, reportCommit, reportOrder, reportRehearsal } from './results.js';
import { defineActivity, type RunSource } from './run-activity.js';
import type { RunServices } from './services.js';
import { SharedWork, type Waiter } from './shared-work.js';
import { rejectCandidate } from './state/charge-attempt.js';
import { finishRun } from './state/finish.js';
import { syncAndPick } from './state/sync-and-pick.js';
import { buildRunSummary } from './state/ui-labels.js';

export interface RunActivities {
  syncAndPick(input: { run: string } & InFlight): Promise<Schedule>;
  rehearse(input: { run: string }): Promise<RehearsalReport>;
  askOrder(input: { run: string }): Promise<OrderResult>;
  writeApproach(input: AgentInput): Promise<AgentResult>;
  reviewApproach(input: AgentInput): Promise<AgentResult>;
  implement(input: AgentInput): Promise<AgentResult>;
  askSecondOpinion(input: AgentInput): Promise<AgentResult>;
  /** With no task, it is the agent that was asked about the order. */
  giveUpAgent(input: { run: string; machine: string; task?: string }): Promise<void>;
  commit(input: TaskRef & { onto: string } & ScheduleRequest): Promise<CommitResult & Explained & ScheduleReply>;
  check(input: CandidateRef & { alone: boolean }): Promise<CheckReport>;
  land(input: CandidateRef & ScheduleRequest): Promise<LandResult & ScheduleReply>;
  rejectCandidate(input: TaskRef & ScheduleRequest): Promise<ScheduleReply>;
  finish(input: { run: string; cancelled: boolean }): Promise<RunSummary>;
}

export function createRunActivities(open: RunSource): RunActivities {
  const shared = new SharedWork();
  /** The signal aborts when the run stops or the work is no longer wanted. */
  const join = <Result>(
    run: RunServices,
    task: string,
    name: string,
    waiter: Waiter,
    begin: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> =>
    shared.join(`${run.stored.id} ${task}`, name, waiter, (signal) =>
      begin(AbortSignal.any([signal, run.stop.signal])),
    );

  const agent = (step: AgentStep): RunActivities['implement'] =>
    defineActivity(open, async (run, input: AgentInput, waiter) => {
      const progress = await join(run, input.task, `agent ${input.turn}`, sentBack(waiter), (signal) =>
        runAgent(run, step, input, signal),
      );
      // The report is read from the journal's entries, so they must have their place there.
      await run.backend.push();
      return reportAgent(run, input, progress);
    });

  return {
    syncAndPick: defineActivity(open, (run, inFlight) => syncAndPick(run, inFlight)),
    rehearse: defineActivity(open, async (run, _, waiter) => {
      const before = run.recorder.state;
      await join(run, '/rehearsal', 'rehearse', waiter, (signal) => rehearse(run, signal));
      return reportRehearsal(run, before);
    }),
    askOrder: defineActivity(open, async (run, _input, waiter) => {
      const before = run.recorder.state;
      await join(run, ORDER_SUBJECT, 'question', sentBack(waiter), (signal) => askOrder(run, signal));
      await run.backend.push();
      return reportOrder(run, before);
    }),
    writeApproach: agent('approach'),
    reviewApproach: agent('approach-review'),
    implement: agent('implement'),
    askSecondOpinion: agent('second-opinion'),
    giveUpAgent: defineActivity(open, async (run, { task, machine }) =>
      task === undefined ? giveUpOrderQuestion(run, machine) : giveUpAgent(run, task, machine),
    ),

    commit: defineActivity(open, async (run, { task, onto, thenInFlight }, waiter) => {
      const before = run.recorder.state;
      const result = await join(run, task, `commit ${onto}`, waiter, (signal) =>
        orIfInterrupted({ outcome: 'withdrawn' }, commitCandidate(run, task, onto, signal)),
      );
      // A landing may be under way, and only on one machine does a lock keep that apart from syncing.
      const picks = result.outcome === 'stacked' && run.backend.isOnlyWorker;
      return {
        ...reportCommit(before, run.recorder.state, task, result),
        ...(picks && (await pickNext(run, thenInFlight))),
      };
    }),

    check: defineActivity(open, async (run, input, waiter) => {
      const { task, commit, alone } = input;
      const verdict = await join(run, task, `check ${commit} ${alone}`, waiter, (signal) =>
        orIfInterrupted('stale', checkCandidate(run, task, commit, alone, signal)),
      );
      // A check that was called off has not passed, so its bar must not be green.
      if (verdict === 'stale') waiter.cancelled.throwIfAborted();
      return reportCheck(run, input, verdict);
    }),

    land: defineActivity(open, async (run, { task, commit, thenInFlight }) => {
      const result = await land(run, task, commit);
      return { ...result, ...(result.outcome === 'landed' && (await pickNext(run, thenInFlight))) };
    }),

    rejectCandidate: defineActivity(open, (run, { task, thenInFlight }) => {
      rejectCandidate(run, task);
      return pickNext(run, thenInFlight);
    }),

    finish: defineActivity(open, async (run, input) => {
      const ending = await finishRun(run, input);
      if (ending.kind === 'stopped' && !input.cancelled) await cancelOwnWorkflow();
      return buildRunSummary(run.recorder.state, run.readSettings(), ending);
    }),
  };
}

/** The workflow sends for an agent on the machine that has it, in a fleet too. */
const sentBack = (waiter: Waiter): Waiter => ({ ...waiter, comesBackHere: true });

const pickNext = async (run: RunServices, inFlight: InFlight | undefined): Promise<ScheduleReply> => ({
  schedule: inFlight && (await syncAndPick(run, inFlight)),
});

/** A workflow can end as Cancelled only if that was asked for, and it cannot ask for that itself. */
async function cancelOwnWorkflow(): Promise<void> {
  const { client, info } = Context.current();
  const { workflowId = '', runId } = info.workflowExecution ?? {};
  await client.workflow.getHandle(workflowId, runId).cancel();
}
