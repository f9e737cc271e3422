import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { packageFile } from './lib/files.js';
import type { Temporal } from './temporal/connect.js';

export interface WorkerSetup {
  temporal: Temporal;
  taskQueue: string;
  activities: object;
  /** Laid over the defaults. */
  options?: Partial<WorkerOptions>;
}

export interface HostedWorker {
  /** Rejects if the worker fails. */
  running: Promise<void>;
  /** Stops polling, and waits for the activities under way. */
  stop(): Promise<void>;
}

let runtime: Runtime | undefined;

/** Call before the first worker to expose Prometheus metrics. */
export function installRuntime(metricsAddress?: string): void {
  const level = process.env.RALPH_DEBUG ? 'INFO' : 'ERROR';
  runtime ??= Runtime.install({
    logger: new DefaultLogger(level, process.env.RALPH_DEBUG ? undefined : () => undefined),
    // Signals belong to the command, which has processes to end first.
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: { core: level, other: 'ERROR' }, forward: {} },
      metrics: metricsAddress ? { prometheus: { bindAddress: metricsAddress } } : undefined,
    },
  });
}

export async function hostWorker({ temporal, taskQueue, activities, options }: WorkerSetup): Promise<HostedWorker> {
  installRuntime();
  const connection = await NativeConnection.connect(temporal.connectionOptions);
  const worker = await Worker.create({
    connection,
    namespace: temporal.namespace,
    taskQueue,
    activities,
    workflowBundle: { codePath: packageFile('dist', 'workflows.js') },
    // Cancellation reaches an activity only in the answer to a heartbeat.
    maxHeartbeatThrottleInterval: '1s',
    stickyQueueScheduleToStartTimeout: '1s',
    ...(!options?.tuner && { maxConcurrentActivityTaskExecutions: 1000 }),
    ...options,
  });
  const running = worker.run().finally(() => connection.close());
  running.catch(() => undefined);
  return {
    running,
    async stop() {
      if (worker.getState() === 'RUNNING') worker.shutdown();
      await running;
    },
  };
}
