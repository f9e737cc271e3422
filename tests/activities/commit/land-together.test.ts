import { expect, test } from '@jest/globals';
import { findReadyBehind, listStackUpTo } from '../../../src/activities/commit/land-together.js';
import { job, outline, planRead, stateAfter } from '../../run/events.js';

const KEYS = ['A', 'B', 'C'];

/** Each task's candidate is named after it, and sits on the one before. */
const stack = (...checks: (object | undefined)[]) =>
  KEYS.flatMap((commit, place) => {
    const { finish, about } = job(1, commit);
    const checked = checks[place] ? [about('checked', { commit, results: [], ...checks[place] })] : [];
    return [...finish(), about('stacked', { commit, parent: KEYS[place - 1] ?? 'base' }), ...checked];
  });
const stateWith = (...events) => stateAfter(planRead(...KEYS.map((key) => outline(key))), ...events);

test.each([
  ['all that have passed go with the head', stack({}, {}, {}), {}, ['B', 'C']],
  ['one that is unchecked stays, with those behind it', stack({}, undefined, {}), {}, []],
  ['one that has failed stays', stack({}, {}, { failure: { cause: 'check', message: 'No.' } }), {}, ['B']],
  ['one that is skipped stays', [...stack({}, {}, {}), { type: 'skipped', task: 'C' }], {}, ['B']],
  [
    'only those that are approved go',
    [...stack({}, {}, {}), { type: 'approved', task: 'B' }],
    { approve_each: true },
    ['B'],
  ],
])('%s', async (_, events, settings, together) => {
  const run = {
    plans: { readAt: async () => ({ tasks: KEYS.map((key) => outline(key)) }) },
    readSettings: () => settings,
  };
  const behind = await findReadyBehind(run, stateWith(events), { key: 'A', commit: 'A' });
  expect(behind.map(({ key }) => key)).toEqual(together);
});

test('a push that a crash cut off from its record is found whole', () => {
  const state = stateWith(stack({}, {}, {}), job(1, 'A').about('landed', { commit: 'A', unchecked: false }));
  expect(listStackUpTo(state, 'C').map(({ key }) => key)).toEqual(['B', 'C']);
});
