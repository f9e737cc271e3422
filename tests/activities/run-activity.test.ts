import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { asyncLocalStorage } from '@temporalio/activity';
import { defineActivity } from '../../src/activities/run-activity.js';
import { FAULTS_ALLOWED, RETRY_POLICY } from '../../src/contract.js';
import { UsageError } from '../../src/lib/errors.js';
import { Unreachable } from '../../src/run/fleet/remote.js';
import { EMPTY_RUN } from '../../src/run/run-state.js';
import { SigningError } from '../../src/workspace/git/errors.js';

const MINUTE = 60_000;

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

/** Each call of `tryOnce` gets the last heartbeat's details, as Temporal's next try would. */
function setUp(work: (run, input, waiter) => Promise<unknown>) {
  const halts: string[] = [];
  const heartbeats: object[] = [];
  const { signal } = new AbortController();
  const run = {
    stored: { manifest: { workflowId: 'w' }, journal: { entries: [], appendOrRemember() {} }, path: () => '/none' },
    recorder: { state: EMPTY_RUN },
    backend: { isOnlyWorker: true, pull: async () => {}, push: async () => {} },
    notifier: { sendNews() {} },
    redactor: { redact: (text) => text },
    stop: { signal, halt: (message) => halts.push(message), failWorker: (message) => halts.push(message) },
    readSettings: () => ({ timeout: 5 * MINUTE, check_timeout: MINUTE, setup_timeout: MINUTE }),
  };
  const activity = defineActivity(async () => run, work);
  const tryOnce = () => {
    const info = {
      activityType: 'check',
      attempt: 99,
      workflowExecution: { workflowId: 'w' },
      heartbeatDetails: heartbeats.at(-1),
    };
    const context = { info, cancellationSignal: signal, heartbeat: (details) => heartbeats.push({ ...details }) };
    return asyncLocalStorage.run(context, () => activity({ run: 'r' })).catch((error) => error);
  };
  return { run, tryOnce, halts, heartbeats };
}

test('a fault is retried for minutes, however many tries dead workers have spent, and then halts the run', async () => {
  const { tryOnce, halts } = setUp(() => Promise.reject(new Error('Input/output error')));
  const { initialInterval, backoffCoefficient, maximumInterval } = RETRY_POLICY;
  let waitedMs = 0;
  for (let tries = 0; tries < 100 && !(await tryOnce()).nonRetryable; tries++)
    waitedMs += Math.min(maximumInterval, initialInterval * backoffCoefficient ** tries);
  expect([Math.round(waitedMs / MINUTE), halts]).toEqual([5, ['Input/output error']]);
});

test.each([
  ['No such agent', new UsageError('No such agent.')],
  ['No secret key', new SigningError('No secret key')],
  ['The disk is full', Object.assign(new Error('write'), { code: 'ENOSPC' })],
])('"%s" halts the run at once', async (cause, error) => {
  const { tryOnce, halts } = setUp(() => Promise.reject(error));
  expect(await tryOnce()).toMatchObject({ nonRetryable: true, stack: '', message: expect.stringContaining(cause) });
  expect(halts).toEqual([expect.stringContaining(cause)]);
});

test('a remote that is out of reach is waited for without end', async () => {
  const { tryOnce, halts } = setUp(() => Promise.reject(new Unreachable('No route')));
  for (let tries = 0; tries < 2 * FAULTS_ALLOWED; tries++) expect((await tryOnce()).nonRetryable).toBe(false);
  expect(halts).toEqual([]);
});

test('heartbeats go on while the run makes progress, and end when it makes none', async () => {
  const { run, tryOnce, heartbeats } = setUp(() => new Promise(() => {}));
  const beatsOver = async (minutes: number) => {
    const before = heartbeats.length;
    await jest.advanceTimersByTimeAsync(minutes * MINUTE);
    return heartbeats.length - before;
  };
  void tryOnce();
  await beatsOver(15);
  run.stored.journal.entries.push({});
  await beatsOver(15);
  expect(await beatsOver(1)).toBe(120);
  await beatsOver(5);
  expect(await beatsOver(1)).toBe(0);
});

test('an activity that hangs twice halts the run', async () => {
  const { tryOnce, halts } = setUp(() => new Promise(() => {}));
  for (let hangs = 0; hangs < 2; hangs++) {
    void tryOnce();
    await jest.advanceTimersByTimeAsync(21 * MINUTE);
  }
  expect((await tryOnce()).nonRetryable).toBe(true);
  expect(halts).toEqual([expect.stringContaining('check hung twice')]);
});
