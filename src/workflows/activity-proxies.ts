import {
  ActivityCancellationType,
  CancellationScope,
  proxyActivities,
  workflowInfo,
  type ActivityOptions,
} from '@temporalio/workflow';
import type { RunActivities } from '../activities/index.js';
import { agentQueue, checkQueue } from '../contract.js';
import type {
  InFlight,
  LandResult,
  Schedule,
  ReadyTask,
  RunInput,
  RunOutcome,
  CommitResult,
  CheckVerdict,
} from '../contract.js';
import type { UiStatus } from './ui-status.js';

type AgentActivity = 'writeApproach' | 'reviewApproach' | 'implement' | 'askSecondOpinion';

// Temporal retries without end, since a dead worker spends a try too. An activity ends its own faults, and the
// worker bounds each process by the user's settings, so these timeouts are only a backstop.
const AGENT: ActivityOptions = {
  startToCloseTimeout: '8 days',
  heartbeatTimeout: '10s',
  retry: { initialInterval: '250ms', maximumInterval: '5s' },
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
};
const CHECK: ActivityOptions = {
  startToCloseTimeout: '8 days',
  heartbeatTimeout: '10s',
  retry: { initialInterval: '250ms', maximumInterval: '10s' },
};
const COMMIT: ActivityOptions = {
  startToCloseTimeout: '1 day',
  heartbeatTimeout: '10s',
  retry: { initialInterval: '100ms', maximumInterval: '5s' },
};
const STATE: ActivityOptions = {
  startToCloseTimeout: '30m',
  heartbeatTimeout: '5s',
  retry: { initialInterval: '100ms', maximumInterval: '2s' },
};

/** The run's activities, each with its policy and its label for the Web UI. */
export class ActivityProxies {
  private readonly run: string;
  private readonly agents: ActivityOptions;
  private readonly checks: ActivityOptions;

  constructor(
    { run, fleet }: RunInput,
    private readonly ui: UiStatus,
  ) {
    const { taskQueue } = workflowInfo();
    this.run = run;
    this.agents = { ...AGENT, taskQueue: fleet ? agentQueue(taskQueue) : taskQueue };
    this.checks = { ...CHECK, taskQueue: fleet ? checkQueue(taskQueue) : taskQueue };
  }

  syncAndPick(inFlight: InFlight): Promise<Schedule> {
    return activities(STATE, 'Publish and pick').look({ run: this.run, ...inFlight });
  }

  writeApproach = this.agent('writeApproach', 'Write the approach');
  reviewApproach = this.agent('reviewApproach', 'Review the approach');
  implement = this.agent('implement', 'Agent');
  askSecondOpinion = this.agent('askSecondOpinion', 'Second opinion');

  stack(task: ReadyTask, onto: string): Promise<CommitResult> {
    return this.on(task, COMMIT, 'Commit').commit({ run: this.run, task: task.key, onto });
  }

  check(task: ReadyTask, commit: string, alone: boolean): Promise<CheckVerdict> {
    return this.on(task, this.checks, alone ? 'Check alone' : 'Check').check({
      run: this.run,
      task: task.key,
      commit,
      alone,
    });
  }

  land(task: ReadyTask, commit: string): Promise<LandResult> {
    return this.on(task, STATE, 'Land').land({ run: this.run, task: task.key, commit });
  }

  rejectCandidate(task: ReadyTask): Promise<void> {
    return this.on(task, STATE, 'Send back').sendBack({ run: this.run, task: task.key });
  }

  finish(): Promise<RunOutcome> {
    const cancelled = CancellationScope.current().consideredCancelled;
    return CancellationScope.nonCancellable(() =>
      activities(COMMIT, 'Sum up the run').finish({ run: this.run, cancelled }),
    );
  }

  private agent(name: AgentActivity, doing: string): (task: ReadyTask, base: string) => Promise<ReadyTask> {
    return async (task, base) => {
      const { key, turn, needs } = task;
      const progress = await this.on(task, this.agents, doing)[name]({ run: this.run, task: key, turn, base, needs });
      return { ...task, next: undefined, ...progress };
    };
  }

  private on({ key, id, title, attempt }: ReadyTask, options: ActivityOptions, doing: string): RunActivities {
    this.ui.setTaskPhase(key, `${doing}, attempt ${attempt}`);
    return activities(options, `${id}, attempt ${attempt}: ${title}`);
  }
}

const activities = (options: ActivityOptions, summary: string): RunActivities =>
  proxyActivities<RunActivities>({ ...options, summary });
