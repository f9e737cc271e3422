import { expect, test } from '@jest/globals';
import {
  chargeDeferredFailures,
  deferForNeeds,
  failAttempt,
  rejectCandidate,
} from '../../../src/activities/state/charge-attempt.js';
import { settingsSchema } from '../../../src/lib/config/schema.js';
import { assessTasks, getRecordedPlan } from '../../../src/run/next-step.js';
import { reduceRun } from '../../../src/run/reduce-run.js';
import { getRecord } from '../../../src/run/run-state.js';
import { FAILURE, job, outline, planRead, REPORT, stamp, stateAfter } from '../../run/events.js';

const settings = settingsSchema.parse({ parallel: 4 });
const guessed = [
  planRead(outline('A'), outline('B')),
  { type: 'order-asked', name: '1' },
  { type: 'order-answered', name: '1', usage: {}, guesses: [{ key: 'B', wording: 'w', needs: [] }] },
];
const declared = planRead(outline('A'), outline('B'), outline('C', { dependsOn: ['B'] }));
const [a, b] = [job(1, 'A'), job(1, 'B')];
const failedCheck = [...b.stack(), b.about('checked', { commit: 'c1', results: [], failure: FAILURE })];

function runAfter(...events) {
  const recorder = {
    state: stateAfter(...events),
    record: (...more) => void (recorder.state = reduceRun(recorder.state, stamp(more))),
  };
  const ready = (inFlight) =>
    assessTasks(recorder.state, settings, getRecordedPlan(recorder.state), inFlight)
      .ready.map(({ task }) => task.key)
      .join('');
  return { recorder, readSettings: () => settings, ready, of: (key) => getRecord(recorder.state, key) };
}

test('a failure before its turn is free, and the next attempt waits for that turn', () => {
  const run = runAfter(guessed, a.start(), b.start(), b.end());
  run.recorder.record(...failAttempt(run.recorder.state, settings, 'B', FAILURE, { lacks: ['A'] }));
  expect([run.of('B').failures, run.ready({ busy: ['A'] }), run.ready({ queued: ['A'] })]).toEqual([0, '', 'B']);
});

test.each([
  ['in its turn', guessed, []],
  ['where the plan declared the order', declared, ['A']],
])('a failure is charged %s', (_, plan, lacks) => {
  const state = stateAfter(plan, b.start(), b.end());
  expect(failAttempt(state, settings, 'B', FAILURE, { lacks })).toMatchObject([{ charged: true }]);
});

test('an agent that needs a task which it lacks spends no attempt, and goes on once that has finished', () => {
  const run = runAfter(guessed, a.start(), b.start(), b.end());
  run.recorder.record(deferForNeeds(run.recorder.state, 'B', { ...REPORT, needs: ['a'] }, ['A']));
  expect([run.of('B').attempts, run.of('B').failures, run.ready({ busy: ['A'] })]).toEqual([0, 0, '']);
  run.recorder.record(...a.finish().slice(1));
  expect(run.ready({ busy: ['A'] })).toBe('B');
});

test.each([
  [['A'], []],
  [['B', 'Z'], ['A']],
  [undefined, ['A']],
])('to need %j while lacking %j is no reason to wait', (needs, lacks) => {
  expect(deferForNeeds(stateAfter(guessed), 'B', { ...REPORT, needs }, lacks)).toBeUndefined();
});

test('a failed candidate is tried behind an earlier task that is under way, and nothing starts on it meanwhile', () => {
  const run = runAfter(declared, a.start(), failedCheck);
  rejectCandidate(run, 'B');
  expect(run.of('B')).toMatchObject({ failures: 0, state: { kind: 'finished' } });
  expect([run.ready({ busy: ['A'] }), run.ready({ queued: ['A'] })]).toEqual(['', 'B']);
});

test('it is not tried twice behind the same task', () => {
  const run = runAfter(declared, a.start(), failedCheck);
  rejectCandidate(run, 'B');
  run.recorder.record(...failedCheck.slice(-2));
  rejectCandidate(run, 'B');
  expect(run.of('B')).toMatchObject({ failures: 1, state: { kind: 'open' } });
});

test('if it fails again and another earlier task has begun, it gets a last try behind all the earlier ones', () => {
  const run = runAfter(
    planRead(...[...'AXYB'].map((key) => outline(key)), outline('C', { dependsOn: ['B'] })),
    a.start(),
    failedCheck,
  );
  const failAgain = () => {
    run.recorder.record(...failedCheck.slice(-2));
    rejectCandidate(run, 'B');
  };
  rejectCandidate(run, 'B');
  run.recorder.record(job(1, 'X').start());
  failAgain();
  expect(run.of('B')).toMatchObject({ failures: 0, learnedNeeds: ['A', 'X', 'Y'] });
  run.recorder.record(job(1, 'Y').start());
  failAgain();
  expect(run.of('B').failures).toBe(1);
});

test.each([
  ['has not begun', []],
  ['has failed', a.fail()],
])('it is blamed at once if the earlier task %s', (_, events) => {
  const run = runAfter(declared, events, failedCheck);
  rejectCandidate(run, 'B');
  expect(run.of('B').failures).toBe(1);
});

const failedOnB = [
  job(2, 'A').start(),
  job(2, 'A').end(),
  job(2, 'A').about('attempt-failed', { failure: FAILURE, charged: false, final: false, awaits: ['work1'] }),
];

test('a task that failed on finished work waits to see whether that lands, wherever it is', () => {
  expect(chargeDeferredFailures(runAfter(declared, b.finish(), failedOnB), [])).toEqual(['A']);
});

test('it waits for skipped work only while that is still in the stack', () => {
  const run = runAfter(declared, b.finish(), failedOnB, [{ type: 'skipped', task: 'B' }]);
  expect([chargeDeferredFailures(run, ['B'], ['B']), chargeDeferredFailures(run, [])]).toEqual([['A'], []]);
});

test('it does not wait for work that has been put behind it', () => {
  const run = runAfter(declared, failedCheck, failedOnB);
  rejectCandidate(run, 'B');
  expect([chargeDeferredFailures(run, []), run.ready()]).toEqual([[], 'A']);
});
