import type { WorkerOptions } from '@temporalio/worker';
import { ORDER_SUBJECT } from '../activities/agent/ask-order.js';
import type { RunActivities } from '../activities/index.js';
import { agentQueue, checkQueue, machineQueue } from '../contract.js';
import type { Temporal } from '../temporal/connect.js';
import { hostWorker, type HostedWorker } from '../worker.js';
import type { FleetRuns } from './fleet-runs.js';
import { limitActivities } from './fleet-slots.js';

interface Served {
  temporal: Temporal;
  taskQueue: string;
  machine: string;
  lanes: number;
  runs: FleetRuns;
  activities: RunActivities;
}

/** Polls the three queues that all workers share, and this machine's own. */
export async function serveQueues(served: Served): Promise<{ running: Promise<void>; drain(): void }> {
  const { temporal, taskQueue, machine, lanes, runs } = served;
  const host = (
    queue: string,
    mayPoll: (slotsOut: number) => boolean,
    options: Partial<WorkerOptions>,
  ): Promise<HostedWorker> =>
    hostWorker({
      temporal,
      taskQueue: queue,
      activities: served.activities,
      options: {
        identity: machine,
        shutdownGraceTime: '8 days',
        tuner: limitActivities((slotsOut) => !runs.isOut && mayPoll(slotsOut)),
        // Each open poll of a machine that is cut off swallows a task until that times out, so there are as few as can be.
        maxConcurrentActivityTaskPolls: 1,
        maxConcurrentWorkflowTaskPolls: 2,
        ...options,
      },
    });
  const activitiesOnly = { workflowBundle: undefined };
  // Agents also hear of a stop through the journal, so hundreds of them need not heartbeat every second.
  const forAgents = { ...activitiesOnly, maxHeartbeatThrottleInterval: '3s' } as const;

  // An agent that was joined through the machine's queue, or that no activity waits for now, still has its lane.
  const inSlots = new Set<{ subject: string }>();
  const countOutsideSlots = (): number => {
    const subjects = new Set([...inSlots].map(({ subject }) => subject));
    return runs.listAgents().filter((subject) => !subjects.has(subject)).length;
  };
  const noteSlots: WorkerOptions['interceptors'] = {
    activity: [
      () => ({
        inbound: {
          execute(input, next) {
            const { run, task = ORDER_SUBJECT } = Object(input.args[0]) as { run?: string; task?: string };
            const slot = { subject: `${run} ${task}` };
            inSlots.add(slot);
            return next(input).finally(() => inSlots.delete(slot));
          },
        },
      }),
    ],
  };
  const mayStartAgent = (slotsOut: number): boolean => slotsOut + countOutsideSlots() < lanes && !runs.isAtLimit;

  const [own, ...shared] = await Promise.all([
    host(machineQueue(taskQueue, machine), () => true, forAgents),
    host(agentQueue(taskQueue), mayStartAgent, { ...forAgents, interceptors: noteSlots }),
    host(checkQueue(taskQueue), (slotsOut) => slotsOut < lanes, activitiesOnly),
    host(taskQueue, () => true, {}),
  ]);

  /** The machine's own queue is served for as long as it has agents, or they would be given up. */
  async function stopAll(): Promise<void> {
    await Promise.allSettled(shared.map((worker) => worker.stop()));
    await runs.drain();
    await own.stop();
  }
  return {
    running: Promise.all([own, ...shared].map((worker) => worker.running)).then(() => undefined),
    drain: () => void stopAll().catch(() => undefined),
  };
}
