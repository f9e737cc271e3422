import {
  ActivityCancellationType,
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  proxyActivities,
  sleep,
  workflowInfo,
  type ActivityOptions,
} from '@temporalio/workflow';
import type { RunActivities } from '../activities/index.js';
import {
  agentQueue,
  checkQueue,
  RETRY_POLICY,
  WORK_FAILURES,
  type InFlight,
  type ReadyTask,
  type RunInput,
  type RunSummary,
  type Schedule,
} from '../contract.js';
import { MachineRouter } from './machine-router.js';
import type { UiStatus } from './ui-status.js';

type AgentActivity = 'writeApproach' | 'reviewApproach' | 'implement' | 'askSecondOpinion';
type ResultOf<Name extends keyof RunActivities> = ReturnType<RunActivities[Name]>;

// The policy sets no number of tries, since a dead worker would spend them too: an activity counts its own faults.
// Heartbeats end when a worker dies and when an activity hangs, so that timeout is the one that matters. The other
// has to outlast a laptop's sleep.
const LONG: ActivityOptions = { startToCloseTimeout: '8 days', heartbeatTimeout: '10s', retry: RETRY_POLICY };
const SHORT: ActivityOptions = { startToCloseTimeout: '30m', heartbeatTimeout: '5s', retry: RETRY_POLICY };

/** Temporal documents 200 bytes for a summary, and its timeline shows 120 characters. */
const LONGEST_SUMMARY = 120;

/** The run's activities, each with its policy and its label for the Web UI. */
export class ActivityProxies {
  private readonly run: string;
  private readonly agents: ActivityOptions;
  private readonly checks: ActivityOptions;
  private readonly router: MachineRouter;
  /** A bar's label is fixed before its outcome is known, so a failure is named in the label of the next schedule. */
  private readonly failures: string[] = [];

  constructor(
    input: RunInput,
    private readonly ui: UiStatus,
  ) {
    const { run, fleet } = input;
    const { taskQueue } = workflowInfo();
    const cancellationType = ActivityCancellationType.WAIT_CANCELLATION_COMPLETED;
    this.run = run;
    this.router = new MachineRouter(input);
    this.agents = { ...LONG, cancellationType, taskQueue: fleet ? agentQueue(taskQueue) : taskQueue };
    this.checks = { ...LONG, taskQueue: fleet ? checkQueue(taskQueue) : taskQueue };
  }

  async syncAndPick(inFlight: InFlight): Promise<Schedule> {
    const summary = this.failures.splice(0).join(' ') || 'Pick the next tasks';
    const schedule = await this.router.atQueue(SHORT, (options) =>
      label(options, summary).syncAndPick({ run: this.run, ...inFlight }),
    );
    this.router.queueMachine = schedule.machine;
    return schedule;
  }

  async rehearse(): Promise<void> {
    await orWorkFailure(label(this.checks, 'Try the set-up, the checks and a commit').rehearse({ run: this.run }));
  }

  async askOrder(machine?: string): Promise<void> {
    const asked = await this.onMachine({ machine }, (options) =>
      label(options, 'Ask which tasks need which').askOrder({ run: this.run }),
    );
    if (asked && !asked.answer.length) await sleep('500ms', { summary: 'The question was not due' });
  }

  writeApproach = this.agent('writeApproach', 'Write the approach');
  reviewApproach = this.agent('reviewApproach', 'Review the approach');
  implement = this.agent('implement', 'Agent');
  askSecondOpinion = this.agent('askSecondOpinion', 'Second opinion');

  async commit(task: ReadyTask, onto: string, thenInFlight?: InFlight): ResultOf<'commit'> {
    const input = { run: this.run, task: task.key, onto, thenInFlight };
    const result = await orWorkFailure(
      this.router.atQueue(LONG, (options) => this.about(task, options, 'Commit').commit(input)),
    );
    if (result.outcome === 'withdrawn' && result.cause) this.failures.push(describeFailure(task, result.cause));
    return result;
  }

  check(task: ReadyTask, commit: string, alone: boolean): ResultOf<'check'> {
    const input = { run: this.run, task: task.key, commit, alone };
    return orWorkFailure(this.about(task, this.checks, 'Check', alone ? ', alone' : '').check(input));
  }

  land(task: ReadyTask, commit: string, thenInFlight: InFlight): ResultOf<'land'> {
    const input = { run: this.run, task: task.key, commit, thenInFlight };
    return this.router.atQueue(SHORT, (options) => this.about(task, options, 'Land').land(input));
  }

  rejectCandidate(task: ReadyTask, cause = '', thenInFlight: InFlight): ResultOf<'rejectCandidate'> {
    return label(SHORT, describeFailure(task, cause)).rejectCandidate({ run: this.run, task: task.key, thenInFlight });
  }

  async finish(): Promise<RunSummary> {
    const input = { run: this.run, cancelled: CancellationScope.current().consideredCancelled };
    try {
      return await CancellationScope.nonCancellable(() => label(LONG, 'Sum up the run').finish(input));
    } catch (error) {
      if (!(error instanceof ActivityFailure)) throw error;
      return { kind: 'halted', ...this.ui.counts, message: error.cause?.message ?? error.message, tasks: [] };
    }
  }

  private agent(name: AgentActivity, doing: string): (task: ReadyTask, base: string) => Promise<ReadyTask> {
    return async (task, base) => {
      const { key, turn } = task;
      const input = { run: this.run, task: key, turn, base };
      const result = await this.onMachine({ machine: task.machine, task: key }, (options) =>
        orWorkFailure(this.about(task, options, doing)[name](input)),
      );
      if (!result) return { ...task, next: undefined };
      const { outcome, cause, progress } = result;
      if (cause) this.failures.push(describeFailure(task, cause));
      // Should the scheduler and the activity go on disagreeing, this keeps them from spinning.
      else if (outcome === 'not-started') await sleep('500ms', { summary: `${task.id} was not due` });
      return { ...task, machine: undefined, next: undefined, ...progress };
    };
  }

  /** An agent that is under way is joined on its `machine`. If that does not answer, the agent is given up. */
  private onMachine<Result>(
    { machine, task }: { machine?: string; task?: string },
    call: (options: ActivityOptions) => Promise<Result>,
  ): Promise<Result | undefined> {
    return this.router.atAgent<Result | undefined>(machine, this.agents, call, async (lost) => {
      await label(SHORT, 'The machine does not answer').giveUpAgent({ run: this.run, machine: lost, task });
      return undefined;
    });
  }

  private about(
    { key, id, title, attempt }: ReadyTask,
    options: ActivityOptions,
    doing: string,
    note = '',
  ): RunActivities {
    this.ui.setTaskPhase(key, `${doing}, attempt ${attempt}${note}`);
    return label(options, `${id}, attempt ${attempt}${note}: ${title}`);
  }
}

const describeFailure = ({ id, attempt }: ReadyTask, cause: string): string => `${id}, attempt ${attempt}: ${cause}`;

function label(options: ActivityOptions, text: string): RunActivities {
  const letters = Array.from(text);
  const summary = letters.length > LONGEST_SUMMARY ? `${letters.slice(0, LONGEST_SUMMARY - 1).join('')}…` : text;
  return proxyActivities<RunActivities>({ ...options, summary });
}

/** Failed work fails its activity, so that it is red in the Web UI. To the loop it is a result like any other. */
async function orWorkFailure<Result>(activity: Promise<Result>): Promise<Result> {
  try {
    return await activity;
  } catch (error) {
    const cause = error instanceof ActivityFailure ? error.cause : undefined;
    if (!(cause instanceof ApplicationFailure) || !WORK_FAILURES.some((type) => type === cause.type)) throw error;
    return cause.details?.[0] as Result;
  }
}
