import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { loadPlan } from '../../src/plan/load.js';
import { findReadiness, outline, wantedTasks } from '../../src/plan/order.js';
import { inMemory, load } from './helpers.js';

const readyTasks = (plan, progress, options) => findReadiness(plan, progress, options).ready;
const listOf = (tasks) => Object.entries(tasks).map(([id, fields]) => ({ id, title: id, ...fields }));
const planOf = (tasks) => load(listOf(tasks));
const progressOf = ({ queued = '', busy = '', stuck = '', skipped = '' }) => ({
  queued: new Set(queued),
  busy: new Set(busy),
  stuck: new Set(stuck),
  skipped: new Set(skipped),
});
/** `c<ab` is task c, which needs a and b. */
const ready = (plan, progress, options) =>
  readyTasks(plan, progressOf(progress), options)
    .map(({ task, needs }) => task.id + (needs.length ? `<${needs.join('')}` : ''))
    .join(' ');

const plans = {
  chain: { a: {}, b: {}, c: {} },
  ranked: { a: { priority: 2 }, b: { priority: 1 }, c: { priority: 0, optional: true } },
  graph: { a: {}, b: {}, c: { dependsOn: 'b' }, d: { dependsOn: 'c' } },
  staged: {
    d: { parallel_group: 3 },
    a: { parallel_group: 1 },
    b: { parallel_group: 1 },
    c: { parallel_group: 2, passes: true },
  },
};

test.each([
  ['chain', {}, {}, 'a'],
  ['chain', { busy: 'a' }, { parallel: 3, keepGoing: true }, ''],
  ['chain', { queued: 'ab' }, {}, 'c<b'],
  ['chain', { stuck: 'a' }, {}, ''],
  ['chain', { stuck: 'a' }, { keepGoing: true }, 'b'],
  ['chain', { queued: 'a', skipped: 'b' }, {}, 'c<a'],
  ['chain', { stuck: 'a' }, { independent: true }, 'b c'],
  ['ranked', {}, {}, 'b'],
  ['ranked', {}, { optionalTasks: true }, 'c'],
  ['graph', {}, {}, 'a b'],
  ['graph', {}, { parallel: 2 }, 'b a'],
  ['graph', { queued: 'b' }, {}, 'a c<b'],
  ['graph', { stuck: 'b' }, { keepGoing: true, independent: true }, 'a'],
  ['graph', { skipped: 'b' }, {}, 'a'],
  ['staged', {}, { independent: true }, 'a b'],
  ['staged', { stuck: 'a' }, {}, 'b'],
  ['staged', { stuck: 'a', queued: 'b' }, {}, ''],
  ['staged', { queued: 'ab' }, {}, 'd<ab'],
  ['staged', { skipped: 'a', queued: 'b' }, {}, 'd<b'],
])('%s with %j and %j starts "%s"', async (name, progress, options, expected) => {
  expect(ready(await planOf(plans[name]), progress, options)).toBe(expected);
});

const phaseOf = (tasks, fields = {}) => ({ ...fields, tasks: listOf(tasks) });
const phased = {
  chain: [phaseOf({ a: { priority: 'high' }, b: { priority: 'low' } }), phaseOf({ c: { priority: 'high' } })],
  graph: [phaseOf({ a: {}, b: { dependsOn: 'a' }, c: {} }), phaseOf({ d: {}, e: {} })],
  grouped: [phaseOf({ a: { parallel_group: 2 }, b: { parallel_group: 1 } }), phaseOf({ c: { parallel_group: 1 } })],
  reordered: [phaseOf({ a: {} }, { dependsOn: ['Setup'] }), phaseOf({ b: {} }, { name: 'Setup' })],
  forward: [phaseOf({ a: { dependsOn: 'c' } }), phaseOf({ b: {}, c: {} })],
};

test.each([
  ['chain', {}, { parallel: 3 }, 'a'],
  ['chain', { queued: 'a' }, {}, 'b<a'],
  ['chain', {}, { independent: true }, 'a b'],
  ['graph', {}, {}, 'a c'],
  ['graph', { stuck: 'a', queued: 'c' }, {}, ''],
  ['graph', { stuck: 'a', queued: 'c' }, { keepGoing: true }, 'd<c e<c'],
  ['graph', { queued: 'abc' }, {}, 'd<abc e<abc'],
  ['grouped', {}, {}, 'b'],
  ['grouped', { queued: 'b' }, {}, 'a<b'],
  ['reordered', {}, {}, 'b'],
  ['reordered', { stuck: 'b' }, {}, ''],
  ['forward', {}, {}, 'c'],
  ['forward', { queued: 'c' }, {}, 'a<c'],
])('phases as a %s plan with %j and %j start "%s"', async (name, progress, options, expected) => {
  expect(ready(await load({ phases: phased[name] }), progress, options)).toBe(expected);
});

test('an id that every phase uses means the task in the same phase', async () => {
  const phase = phaseOf({ a: {}, b: { dependsOn: 'a' } });
  const { tasks } = await load({ phases: [phase, phase] });
  expect(tasks.map((task) => task.dependsOn)).toEqual([[], ['a'], [], ['a--2']]);
});

test('a failed spec does not stop the others', async () => {
  const plan = await loadPlan('specs', inMemory({ 'specs/a.spec.md': 'A', 'specs/b.spec.md': 'B' }));
  expect(ready(plan, { stuck: 'a' }, {})).toBe('b');
});

test.each([
  ['chain', 1],
  ['graph', 2],
  ['staged', 2],
])('%s is %d wide', async (name, width) => {
  expect(outline(await planOf(plans[name])).width).toBe(width);
});

test('orders a chain of 10,000 dependencies', async () => {
  const plan = await load(
    Array.from({ length: 10_000 }, (_, n) => ({ id: n, title: 'T', dependsOn: n < 9998 ? [n + 1] : [] })),
  );
  expect(ready(plan, {}, { parallel: 2 })).toBe('9998 9999');
  expect(outline(plan).order).toHaveLength(10_000);
});

const anyTask = fc.record({
  priority: fc.nat(2),
  passes: fc.boolean(),
  after: fc.array(fc.nat(), { maxLength: 2 }),
  place: fc.nat(),
});
const anyPlan = fc
  .tuple(fc.array(anyTask, { minLength: 1, maxLength: 10 }), fc.boolean(), fc.boolean())
  .map(([tasks, linked, staged]) =>
    tasks
      .map(({ after, ...task }, n) => ({
        ...task,
        id: n,
        title: 'T',
        dependsOn: linked && n ? after.map((other) => other % n) : [],
        parallel_group: staged ? n >> 2 : null,
      }))
      .sort((a, b) => a.place - b.place),
  );

test('one lane does every open task once, in the order of the outline, and never too early', async () => {
  await fc.assert(
    fc.asyncProperty(anyPlan, fc.boolean(), async (tasks, independent) => {
      let plan = await load(tasks);
      const { order } = outline(plan, { independent });
      expect(order).toHaveLength(wantedTasks(plan).length);
      for (const task of order) {
        const open = wantedTasks(plan);
        const free = open.filter(
          (each) => !open.some((other) => each.dependsOn.includes(other.key) || other.stage < each.stage),
        );
        expect(task.key).toBe(free.sort((a, b) => a.priority - b.priority)[0].key);
        expect(readyTasks(plan, progressOf({}), { independent })[0].task.key).toBe(task.key);
        plan = plan.tick(task.key);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('whatever the progress, a ready task is untouched and its dependencies are done or needed', async () => {
  const states = fc.array(fc.constantFrom('queued', 'busy', 'stuck', 'skipped', '', '', ''), { minLength: 10 });
  await fc.assert(
    fc.asyncProperty(anyPlan, states, fc.boolean(), async (tasks, state, keepGoing) => {
      const plan = await load(tasks);
      const progress = progressOf({});
      const open = wantedTasks(plan).map((task) => task.key);
      for (const key of open) progress[state[key]]?.add(key);
      const found = readyTasks(plan, progress, { keepGoing, parallel: 4 });
      for (const { task, needs } of found) {
        expect([task.done, state[task.key]]).toEqual([false, '']);
        expect(needs).toEqual(expect.arrayContaining(task.dependsOn.filter((key) => open.includes(key))));
        expect(needs.filter((key) => !progress.queued.has(key))).toEqual([]);
      }
      const priorities = found.map(({ task }) => task.priority);
      expect(priorities).toEqual(priorities.toSorted());
    }),
    { seed: 1, numRuns: 200 },
  );
});
