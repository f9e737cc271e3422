import { setImmediate as settle } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { CheckSlots } from '../../../src/activities/checks/check-slots.js';

function slotsOf(count: number) {
  const slots = new CheckSlots(() => count);
  const begun: number[] = [];
  const ends = new Map<number, (error?: Error) => void>();
  const check = (place: number, signal = new AbortController().signal) =>
    slots.run(
      () => place,
      signal,
      () => {
        begun.push(place);
        return new Promise((resolve, reject) => ends.set(place, (error) => (error ? reject(error) : resolve(place))));
      },
    );
  const end = async (place: number, error?: Error) => {
    await settle();
    ends.get(place)!(error);
    await settle();
  };
  return { begun, check, end };
}

test('only so many checks run at once, and the one nearest the head is next', async () => {
  const { begun, check, end } = slotsOf(2);
  for (const place of [2, 3, 5, 4, 1]) void check(place);
  await end(3);
  expect(begun).toEqual([2, 3, 1]);
  await end(2);
  expect(begun).toEqual([2, 3, 1, 4]);
});

test('a check that is called off while it waits never runs', async () => {
  const { begun, check, end } = slotsOf(1);
  const calledOff = new AbortController();
  const [, second] = [check(1), check(2, calledOff.signal), check(3)];
  calledOff.abort();
  expect(await second).toBeUndefined();
  await end(1);
  expect(begun).toEqual([1, 3]);
});

test('a check that throws frees its slot', async () => {
  const { begun, check, end } = slotsOf(1);
  const [first] = [check(1).catch((error) => error.message), check(2)];
  await end(1, new Error('A fault'));
  expect([await first, begun]).toEqual(['A fault', [1, 2]]);
});
