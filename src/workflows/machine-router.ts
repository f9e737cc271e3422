import { ActivityFailure, TimeoutFailure, workflowInfo, type ActivityOptions } from '@temporalio/workflow';
import { machineQueue, type RunInput } from '../contract.js';

/** Time for a worker to be restarted, on top of the heartbeat's timeout. */
const AGENT_TIMEOUT_MS = 10_000;
/** Any other machine can do the queue's work, so it is not worth a long wait. */
const QUEUE_TIMEOUT_MS = 3000;

type Call<Result> = (options: ActivityOptions) => Promise<Result>;

/** Sends an activity to one machine of a fleet, through the task queue that only it polls. */
export class MachineRouter {
  /** Each commit and landing builds on the last, so they are fastest on a machine that need not fetch that. */
  queueMachine?: string;

  constructor(private readonly input: RunInput) {}

  atQueue<Result>(options: ActivityOptions, call: Call<Result>): Promise<Result> {
    return this.route(this.queueMachine, QUEUE_TIMEOUT_MS, options, call, () => {
      this.queueMachine = undefined;
      return call(options);
    });
  }

  atAgent<Result>(
    machine: string | undefined,
    options: ActivityOptions,
    call: Call<Result>,
    ifLost: (machine: string) => Promise<Result>,
  ): Promise<Result> {
    return this.route(machine, AGENT_TIMEOUT_MS, options, call, ifLost);
  }

  private async route<Result>(
    machine: string | undefined,
    timeoutMs: number,
    options: ActivityOptions,
    call: Call<Result>,
    ifNoAnswer: (machine: string) => Promise<Result>,
  ): Promise<Result> {
    const { fleet, machineTimeoutMs: scheduleToStartTimeout = timeoutMs } = this.input;
    if (!fleet || machine === undefined) return call(options);
    try {
      return await call({
        ...options,
        taskQueue: machineQueue(workflowInfo().taskQueue, machine),
        scheduleToStartTimeout,
      });
    } catch (error) {
      const cause = error instanceof ActivityFailure ? error.cause : undefined;
      if (cause instanceof TimeoutFailure && cause.timeoutType === 'SCHEDULE_TO_START') return ifNoAnswer(machine);
      throw error;
    }
  }
}
