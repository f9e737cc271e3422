// With several lanes, an agent may start before its task's turn to land.
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { findReadiness, listEarlier } from '../../src/plan/order.js';

const planOf = (keys: string[], dependsOn = {}, done = new Set()) => ({
  format: 'json',
  declaresOrder: Object.keys(dependsOn).length > 0,
  tasks: keys.map((key) => ({ key, done: done.has(key), priority: 0, dependsOn: [...(dependsOn[key] ?? '')] })),
});

/** `c+a<b` is task c, which borrows the work of a and needs the candidate of b. */
function ready(
  { guessed = {}, learned = {}, dependsOn, finished = '', refused = '', awaitsTurn = '', ...sets },
  options = {},
) {
  const hints = new Map(
    [...'abcd'].map((key) => [
      key,
      {
        guessed: guessed[key] === undefined ? undefined : [...guessed[key]],
        learned: [...(learned[key] ?? '')],
        awaitsTurn: awaitsTurn.includes(key),
        finished: finished.includes(key) ? 'sound' : refused.includes(key) ? 'refused' : undefined,
      },
    ]),
  );
  const progress = Object.fromEntries(
    ['queued', 'busy', 'stuck', 'skipped'].map((name) => [name, new Set(sets[name])]),
  );
  const list = (mark: string, keys: string[]) => (keys.length ? mark + keys.join('') : '');
  return findReadiness(planOf([...'abcd'], dependsOn), { ...progress, hints }, { parallel: 4, ...options })
    .ready.map(({ task, borrows, needs }) => task.key + list('+', borrows) + list('<', needs))
    .join(' ');
}

const guessed = { b: '', c: 'b', d: 'c' };

test.each([
  ['a guess lets a task start beside earlier ones', { guessed }, {}, 'a b'],
  ['but not with one lane', { guessed }, { parallel: 1 }, 'a'],
  ['finished work waits for its turn, and others start on it', { guessed, busy: 'a', finished: 'b' }, {}, 'c+b'],
  ['what is borrowed comes with what that needs', { guessed, busy: 'a', finished: 'bc' }, {}, 'd+bc'],
  ['not while that is being done again', { guessed, busy: 'ab', finished: 'c' }, {}, ''],
  ['nothing starts on work that was refused', { guessed, busy: 'ab', refused: 'b' }, {}, ''],
  ['finished work enters the queue in its turn', { guessed, queued: 'a', finished: 'bc' }, {}, 'b<a d+bc'],
  ['a task with no guess needs all before it', { guessed: { b: '' }, busy: 'a', finished: 'b' }, {}, ''],
  ['and starts when they have finished', { guessed: { b: '' }, busy: 'a', finished: 'ab' }, {}, 'c+ab'],
  ['a need that was learned counts', { guessed, learned: { b: 'a' }, busy: 'a' }, {}, ''],
  ['a need for a later task does not', { guessed: { a: 'b', b: 'c' }, learned: { a: 'd' } }, {}, 'a b'],
  ['a task that has failed early awaits its turn', { guessed, awaitsTurn: 'b', busy: 'a', finished: 'a' }, {}, ''],
  ['a failed task stops the chain', { guessed, stuck: 'a', finished: 'b' }, {}, ''],
  ['unless the run keeps going', { guessed, stuck: 'b', busy: 'a' }, { keepGoing: true }, 'c'],
  ['a skipped task is not waited for', { guessed, skipped: 'b', busy: 'a' }, {}, 'c'],
  [
    'a declared dependency is borrowed too',
    { dependsOn: { b: 'a', c: 'b', d: 'c' }, queued: 'a', busy: 'b', finished: 'b' },
    {},
    'c+b',
  ],
  ['but never done without', { dependsOn: { b: 'a', c: 'b', d: 'c' }, stuck: 'a', busy: 'b', finished: 'b' }, {}, ''],
  [
    'finished work stays behind a task that it is to follow',
    { dependsOn: { c: 'b', d: 'b' }, learned: { b: 'a' }, busy: 'a', refused: 'b' },
    {},
    '',
  ],
])('%s', (_, progress, options, expected) => {
  expect(ready(progress, options)).toBe(expected);
});

const earlierOnes = fc.array(fc.nat(), { maxLength: 3 });
const anyTask = fc.record({
  needs: earlierOnes,
  guess: fc.option(earlierOnes),
  failures: fc.nat(3),
  saysSo: fc.boolean(),
});

/** An attempt fails if it lacks what its task truly needs, and so do a task's first `failures`. Three are final. */
test('whatever the guesses, failures and timings, a chain lands what one lane would, for at most one free failure a task', () => {
  const property = fc.property(
    fc.array(anyTask, { minLength: 1, maxLength: 10 }),
    fc.boolean(),
    fc.infiniteStream(fc.nat()),
    (tasks, keepGoing, chance) => {
      const keys = tasks.map((_, place) => String(place));
      const toKeys = (numbers: number[], key: string) =>
        key === '0' ? [] : numbers.map((n) => String(n % Number(key)));
      const hints = new Map(
        keys.map((key) => [
          key,
          { guessed: tasks[key].guess ? toKeys(tasks[key].guess, key) : undefined, learned: [] },
        ]),
      );
      const [charged, free] = [keys.map(() => 0), keys.map(() => 0)];
      const [landed, stuck] = [new Set<string>(), new Set<string>()];
      const running = new Map<string, string[]>();

      function endAttempt(key: string, lacks: string[]) {
        const hint = hints.get(key)!;
        const missing = toKeys(tasks[key].needs, key).filter((need) => lacks.includes(need));
        running.delete(key);
        if (missing.length && tasks[key].saysSo) hint.learned.push(missing[0]);
        else if (!missing.length && charged[key] >= tasks[key].failures) hint.finished = 'sound';
        else if (lacks.length) [hint.awaitsTurn, free[key]] = [true, free[key] + 1];
        else if (++charged[key] === 3) stuck.add(key);
      }

      for (let steps = 0; ; steps++) {
        expect(steps).toBeLessThan(500);
        const progress = { queued: new Set(), busy: new Set(running.keys()), stuck, skipped: new Set(), hints };
        const readiness = findReadiness(planOf(keys, {}, landed), progress, { parallel: 3, keepGoing });
        const events = [...running].map(
          ([key, lacks]) =>
            () =>
              endAttempt(key, lacks),
        );
        for (const {
          task: { key },
          borrows,
        } of readiness.ready) {
          expect(borrows.filter((other) => !hints.get(other)!.finished)).toEqual([]);
          const lacks = listEarlier(readiness, key).filter((other) => !borrows.includes(other));
          if (hints.get(key)!.finished) events.push(() => landed.add(key));
          else if (running.size < 3) events.push(() => running.set(key, lacks));
        }
        if (!events.length) break;
        events[chance.next().value % events.length]();
      }

      const firstFailed = keys.findIndex((key) => tasks[key].failures === 3);
      const reached = keepGoing || firstFailed < 0 ? keys : keys.slice(0, firstFailed);
      expect([...landed]).toEqual(reached.filter((key) => tasks[key].failures < 3));
      expect(Math.max(...free)).toBeLessThanOrEqual(1);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 300 });
});
