import { expect, test } from '@jest/globals';
import { decide } from '../../src/workflows/decide.js';

const task = (key: string, more = {}) => ({
  key,
  id: key,
  title: '',
  next: 'implement',
  turn: 0,
  attempt: 1,
  needs: [],
  underWay: false,
  ...more,
});
const [a, b] = [task('a'), task('b')];
const BUSY = { wasIdle: false };
const LONG = { ...BUSY, isHistoryLong: true };

test.each([
  [
    'fills the free lanes',
    { ready: [a, b], limits: { parallel: 2 } },
    { ...BUSY, working: 1, queued: 3 },
    ['a'],
    'wait',
  ],
  [
    'queues finished work though every lane is taken',
    { ready: [task('a', { next: 'queue' }), b], limits: { parallel: 2 } },
    { ...BUSY, working: 2 },
    ['a'],
    'wait',
  ],
  ['never speculates with one lane', { ready: [a] }, { ...BUSY, queued: 1 }, [], 'wait'],
  ['finishes when nothing is left', {}, {}, [], 'finish'],
  ['does not finish on a schedule that may have missed an outcome', {}, BUSY, [], 'wait'],
  [
    'finishes when halted, even with finished work',
    { ready: [task('a', { next: 'queue' })], halted: true },
    {},
    [],
    'finish',
  ],
  ['waits while paused', { ready: [a], paused: true }, {}, [], 'wait'],
  [
    'counts running agents against the iterations',
    { ready: [a, b], limits: { parallel: 4, iterationsLeft: 2 } },
    { ...BUSY, working: 1 },
    ['a'],
    'wait',
  ],
  ['finishes when the budget is spent', { ready: [a], limits: { budgetSpent: true } }, {}, [], 'finish'],
  [
    'still lands finished work then',
    { ready: [task('a', { next: 'queue' })], limits: { budgetSpent: true } },
    {},
    ['a'],
    'wait',
  ],
  [
    'picks up a running agent whatever the limits',
    { ready: [task('a', { underWay: true })], halted: true, paused: true },
    {},
    ['a'],
    'wait',
  ],
  [
    'starts nothing on a candidate that has left',
    { ready: [task('a', { needs: ['x'] })], limits: { parallel: 2 } },
    BUSY,
    [],
    'wait',
  ],
  ['continues as new while agents work', { ready: [a] }, { ...LONG, working: 2 }, [], 'continue-as-new'],
  ['never waits for the queue to continue as new', { ready: [a] }, { ...LONG, queued: 1 }, [], 'continue-as-new'],
])('%s', (_, schedule, situation, started, then) => {
  const decision = decide(
    { ready: [], ...schedule, limits: { parallel: 1, budgetSpent: false, ...schedule.limits } },
    { working: 0, queued: 0, stacked: [], wasIdle: true, isHistoryLong: false, now: 100, ...situation },
  );
  expect([decision.start.map(({ key }) => key), decision.then]).toEqual([started, then]);
});

test('sleeps until the first usage limit ends', () => {
  const ready = [task('a', { notBefore: 900 }), task('b', { notBefore: 500 })];
  const decision = decide(
    { ready, limits: { parallel: 2 } },
    { working: 0, queued: 0, stacked: [], wasIdle: true, now: 100 },
  );
  expect(decision).toEqual({ start: [], asksOrder: false, then: 'wait', wakeAt: 500 });
});
