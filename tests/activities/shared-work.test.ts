import { once } from 'node:events';
import { afterEach, expect, jest, test } from '@jest/globals';
import { SharedWork } from '../../src/activities/shared-work.js';

afterEach(() => void jest.useRealTimers());

function setUp(isOnlyWorker = true) {
  const shared = new SharedWork();
  const begun: AbortSignal[] = [];
  const done = new AbortController();
  const join = (name = 'check') => {
    const [cancel, forget] = [new AbortController(), new AbortController()];
    const waiter = { cancelled: cancel.signal, forgotten: forget.signal, comesBackHere: isOnlyWorker };
    const result = shared.join('T1', name, waiter, async (signal) => {
      begun.push(signal);
      await once(AbortSignal.any([signal, done.signal]), 'abort');
      return signal.aborted ? 'ended' : 'done';
    });
    return { result: result.catch(() => 'forgotten'), cancel, forget };
  };
  return { join, begun, done };
}

test.each([true, false])('the retry of an activity that timed out joins its work (only worker: %s)', async (isOnly) => {
  jest.useFakeTimers();
  const { join, begun, done } = setUp(isOnly);
  const first = join();
  first.forget.abort();
  expect(await first.result).toBe('forgotten');
  const retry = join();
  jest.runAllTimers();
  done.abort();
  expect([await retry.result, begun.length]).toEqual(['done', 1]);
});

test('in a fleet, work ends when its retry has gone to another machine', async () => {
  jest.useFakeTimers();
  const { join, begun } = setUp(false);
  const first = join();
  first.forget.abort();
  await first.result;
  jest.runAllTimers();
  expect(begun[0]?.aborted).toBe(true);
});

test('cancelling the retry ends the work that the first try began', async () => {
  const { join } = setUp();
  const first = join();
  first.forget.abort();
  await first.result;
  const retry = join();
  retry.cancel.abort();
  expect(await retry.result).toBe('ended');
});

test('other work on the same task ends what went before', async () => {
  const { join } = setUp();
  const first = join('check one');
  join('check another');
  expect(await first.result).toBe('ended');
});
