import { expect, test } from '@jest/globals';
import { settingsSchema } from '../../src/lib/config/schema.js';
import { computeProgress } from '../../src/run/next-step.js';
import { reduceRun } from '../../src/run/reduce-run.js';
import { EMPTY_RUN, getRecord } from '../../src/run/run-state.js';
import { FAILURE, job, outline, planRead, RUN_STARTED, stamp, stateAfter } from './events.js';

const [one, two] = [job(1), job(2)];
const command = (type) => ({ type, task: 'A', text: 'Like so.' });
const flag = { kind: 'tests', detail: 'Deleted a test' };
const reworded = planRead(outline('A', { wording: 'new' }));
const asked = [one.start(), one.end(), one.about('asked', { question: 'Which?' })];
const reviewing = [one.finish([flag]), two.start('second-opinion')].flat();

function describe(state) {
  const { state: task } = getRecord(state, 'A');
  const { next } = computeProgress(state, settingsSchema.parse({}), state.tasks.get('A'), []);
  const step = task.kind === 'landed' ? undefined : next;
  return [task.kind, task.candidate?.status ?? task.for ?? task.was?.kind, step && `> ${step}`]
    .filter(Boolean)
    .join(' ');
}

test.each([
  ['nothing has happened', [], 'open > implement'],
  ['its agent starts', [one.start()], 'running > implement'],
  ['its agent is stopped', [one.start(), one.end({ interrupted: 'stop' })], 'open > implement'],
  ['its agent finishes', one.finish(), 'finished > queue'],
  ['its work is flagged', one.finish([flag]), 'finished > second-opinion'],
  [
    'its reviewer is stopped',
    [reviewing, two.end({ work: undefined, interrupted: 'stop' })],
    'finished > second-opinion',
  ],
  ['its reviewer approves', [reviewing, two.end({ work: undefined }), two.about('opinion-given')], 'finished > queue'],
  ['it is committed', one.stack(), 'queued unchecked > queue'],
  [
    'a hook refuses it',
    [one.finish(), one.about('hook-refused', { parent: 'base', failure: FAILURE })],
    'queued refused > queue',
  ],
  ['its checks pass', one.pass(), 'queued passed > queue'],
  [
    'a check fails',
    [one.stack(), one.about('checked', { commit: 'c1', results: [], failure: FAILURE })],
    'queued failed > queue',
  ],
  [
    'another commit passes',
    [one.stack(), one.about('checked', { commit: 'other', results: [] })],
    'queued unchecked > queue',
  ],
  ['a new worker starts after its checks passed', [one.pass(), RUN_STARTED], 'queued unchecked > queue'],
  [
    'approval is wanted',
    [one.pass(), one.about('approval-wanted', { commit: 'c1' })],
    'queued awaits-approval > queue',
  ],
  [
    'approval is given',
    [one.pass(), one.about('approval-wanted', { commit: 'c1' }), command('approved')],
    'queued passed > queue',
  ],
  ['it lands', one.land(), 'landed'],
  ['it fails with attempts left', one.fail(false), 'open > implement'],
  ['it fails for good', one.fail(), 'failed'],
  ['a failed task is retried', [one.fail(), command('retried')], 'open > implement'],
  ['a failed task is steered', [one.fail(), command('steered')], 'failed'],
  ['a failed task is approved', [one.fail(), command('approved')], 'finished > queue'],
  ['a failed task is reworded', [one.fail(), reworded], 'open > implement'],
  ['finished work is reworded', [one.finish(), reworded], 'finished > implement'],
  ['approved work is reworded', [one.fail(), command('approved'), reworded], 'finished > implement'],
  ['reworded work is approved', [one.finish(), reworded, command('approved')], 'finished > queue'],
  ['its agent asks', asked, 'waiting answer'],
  ['its question is answered', [asked, command('steered')], 'open > implement'],
  ['it is skipped while its agent works', [one.start(), command('skipped')], 'skipped running > implement'],
  ['its agent finishes after a skip', [one.start(), command('skipped'), one.finish().slice(1)], 'skipped finished'],
  ['a skip comes too late', [one.pass(), command('skipped'), one.land().at(-1)], 'landed'],
  ['a landed task is retried', [one.land(), command('retried')], 'landed'],
  ['a landed task is unticked', [one.land(), planRead(outline('A'))], 'open > implement'],
  [
    'the branch leaves its commit behind',
    [one.land(), { type: 'tip-moved', commit: 'x', cause: 'others', requeued: ['A'] }],
    'finished > queue',
  ],
  [
    'a lost machine reports late',
    [one.start(), one.end({ interrupted: 'lost' }), two.start(), one.finish().slice(1)],
    'running > implement',
  ],
])('when %s', (_, events, expected) => {
  expect(describe(stateAfter(...events))).toBe(expected);
});

test.each([
  ['a charged failure', one.fail(false), { attempts: 1, failures: 1 }],
  ['a retry', [one.fail(), command('retried')], { attempts: 1, failures: 0 }],
  ['a crash', [one.start(), one.end({ interrupted: 'crash' })], { attempts: 0, failures: 0, crashes: 1, turn: 1 }],
  ['a review', [reviewing, two.end({ work: undefined })], { attempts: 1, turn: 2, spent: { costUsd: 2 } }],
  ['new work after an approval', [one.fail(), command('approved'), two.finish()], { approval: undefined }],
])('the counts after %s', (_, events, expected) => {
  expect(getRecord(stateAfter(...events), 'A')).toMatchObject(expected);
});

test('a late report costs money and nothing else', () => {
  const state = stateAfter(one.start(), one.end({ interrupted: 'lost', usage: {} }), one.end());
  expect([state.spent.costUsd, state.iterations]).toEqual([1, 0]);
});

test('reducing leaves the state before it as it was, and gives the same in one go or event by event', () => {
  const events = stamp([RUN_STARTED, planRead(outline('A')), one.fail(false), command('steered'), two.land()]);
  let state = EMPTY_RUN;
  for (const event of events) {
    const [before, copy] = [state, structuredClone(state)];
    state = reduceRun(before, [event]);
    expect(structuredClone(before)).toEqual(copy);
  }
  expect(state).toEqual(reduceRun(EMPTY_RUN, events));
});

test('asking about a task does not add it', () => {
  const state = stateAfter();
  expect(getRecord(state, 'unknown').state.kind).toBe('open');
  expect(state.records.size).toBe(0);
});
