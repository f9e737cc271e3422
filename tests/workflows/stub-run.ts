// Runs the real workflow on the real server, against activities that only keep a plan in memory.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll } from '@jest/globals';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { Client, Connection, type WorkflowHandle } from '@temporalio/client';
import { agentQueue, checkQueue, machineQueue, RUN_WORKFLOW, WAKE_SIGNAL } from '../../src/contract.js';
import { hostWorker, type HostedWorker } from '../../src/worker.js';

const NAMES = [
  'syncAndPick',
  'rehearse',
  'askOrder',
  'implement',
  'giveUpAgent',
  'commit',
  'check',
  'land',
  'rejectCandidate',
  'finish',
] as const;
const taskQueue = `stubs-${randomUUID()}`;
const runs = new Map<string, StubRun>();
let client: Client;
let workers: HostedWorker[];

beforeAll(async () => {
  const connectionOptions = { address: process.env.RALPH_TEST_TEMPORAL_ADDRESS! };
  client = new Client({ connection: await Connection.connect(connectionOptions) });
  const activities = Object.fromEntries(NAMES.map((name) => [name, (input) => runs.get(input.run)!.call(name, input)]));
  const temporal = { connectionOptions, namespace: 'default', local: true };
  const host = (queue: string, options = {}) =>
    hostWorker({ temporal, taskQueue: queue, activities, options: { maxHeartbeatThrottleInterval: 50, ...options } });
  const fleetQueues = [agentQueue(taskQueue), checkQueue(taskQueue), machineQueue(taskQueue, 'here')];
  workers = await Promise.all([
    host(taskQueue),
    ...fleetQueues.map((queue) => host(queue, { workflowBundle: undefined })),
  ]);
});

afterAll(async () => {
  await Promise.all(workers.map((worker) => worker.stop()));
  await client.connection.close();
});

export const workFailure = (type: string, result: { cause: string }) =>
  ApplicationFailure.nonRetryable(result.cause, type, result);

/** Heartbeats until the activity is cancelled or forgotten, and then throws. */
export async function untilCancelled(): Promise<never> {
  for (const context = Context.current(); ; await context.sleep(20)) context.heartbeat();
}

/** A commit is named by the tasks that it holds, such as `base+a+b`. */
export class StubRun {
  readonly id = randomUUID();
  readonly calls: string[] = [];
  /** Runs before the stub of that name, and may wait or throw. */
  readonly before: Record<string, (input) => unknown> = {};
  readonly running = new Set<string>();
  readonly finished = new Set<string>();
  readonly failed = new Set<string>();
  /** Once the order is known, every task may start, and each enters the queue behind the one before it. */
  orderQuestion?: 'due' | 'under-way' | 'answered';
  /** Where agents are said to be. Only `here` has a worker. */
  machine = 'here';
  tip = 'base';
  handle!: WorkflowHandle;

  constructor(
    private readonly keys: string[],
    private readonly parallel = 1,
  ) {
    runs.set(this.id, this);
  }

  async start(input = {}): Promise<WorkflowHandle> {
    const args = [{ run: this.id, fleet: false, searchable: true, ...input }];
    return (this.handle = await client.workflow.start(RUN_WORKFLOW, { workflowId: this.id, taskQueue, args }));
  }

  async run(): Promise<unknown> {
    return (await this.start()).result();
  }

  wake(): Promise<void> {
    return this.handle.signal(WAKE_SIGNAL);
  }

  /** An execution's status and its `RalphState`. */
  async describe(runId?: string): Promise<string> {
    const { status, typedSearchAttributes } = await client.workflow.getHandle(this.id, runId).describe();
    return `${status.name} ${typedSearchAttributes.get({ name: 'RalphState', type: 'KEYWORD' })}`;
  }

  async call(name: (typeof NAMES)[number], input): Promise<unknown> {
    // The rehearsal runs beside the rest, so it has no fixed place among the calls.
    if (name !== 'rehearse')
      this.calls.push([name, input.commit ?? input.task, input.alone && 'alone'].filter(Boolean).join(' '));
    if (name === 'implement') this.running.add(input.task);
    if (name === 'askOrder') this.orderQuestion = 'under-way';
    await this.before[name]?.(input);
    const result = this[name](input);
    return input.thenInFlight ? { ...result, schedule: this.syncAndPick(input.thenInFlight) } : result;
  }

  private get landed(): string[] {
    return this.tip.split('+').slice(1);
  }

  private syncAndPick({ working, stacked }) {
    const open = this.keys.filter((key) => ![...working, ...this.landed, ...this.failed].includes(key));
    const mayStart = (key: string) =>
      this.isInTurn(key, stacked) || (this.orderQuestion === 'answered' && !this.finished.has(key));
    const ready = open.filter(mayStart).map((key) => ({
      ...{ key, id: key, title: 'Title', turn: 0, attempt: 1, needs: [] },
      next: this.finished.has(key) ? 'queue' : 'implement',
      underWay: this.running.has(key),
      machine: this.running.has(key) ? this.machine : undefined,
    }));
    const { tip, parallel } = this;
    const counts = { done: this.landed.length, total: this.keys.length };
    return {
      machine: this.machine,
      tip,
      ready,
      limits: { parallel },
      orderQuestion: this.orderQuestion === 'answered' ? undefined : this.orderQuestion,
      commandCount: 0,
      ...counts,
      table: { rows: [], omitted: this.keys.length },
    };
  }

  private rehearse() {
    return { redChecks: [] };
  }

  private isInTurn(key: string, stacked: string[]): boolean {
    const earlier = this.orderQuestion ? this.keys.slice(0, this.keys.indexOf(key)) : [];
    return earlier.every((other) => [...this.landed, ...stacked].includes(other));
  }

  private askOrder() {
    this.orderQuestion = 'answered';
    return { answer: ['No task needs another.'] };
  }

  private implement({ task, base }) {
    this.running.delete(task);
    this.finished.add(task);
    const next = this.isInTurn(task, base.split('+')) ? 'queue' : undefined;
    return { outcome: 'finished', progress: { next, turn: 1, attempt: 1 } };
  }

  private giveUpAgent({ task }) {
    this.running.delete(task);
    return {};
  }

  private commit({ task, onto }) {
    return { outcome: 'stacked', commit: `${onto}+${task}` };
  }

  private check() {
    return { outcome: 'passed', checks: [] };
  }

  private land({ task, commit }) {
    if (commit === `${this.tip}+${task}`) this.tip = commit;
    return { outcome: this.tip === commit ? 'landed' : 'stale', tip: this.tip };
  }

  private rejectCandidate({ task }) {
    this.failed.add(task);
    return {};
  }

  private finish({ cancelled }) {
    const [done, total] = [this.landed.length, this.keys.length];
    const kind = done === total ? 'complete' : cancelled ? 'stopped' : 'incomplete';
    return { kind, done, total, message: `Failed: ${[...this.failed]}`, tasks: this.keys };
  }
}
