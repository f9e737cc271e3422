import { describe, expect, test } from '@jest/globals';
import { judgeAnswer } from '../../src/activities/agent/ask-order.js';
import { settingsSchema } from '../../src/lib/config/schema.js';
import { nextBudgetSlice } from '../../src/run/budget.js';
import { assessTasks, findDue, getRecordedPlan, isOrderUnknown } from '../../src/run/next-step.js';
import { job, outline, planRead, stateAfter } from './events.js';

const settings = settingsSchema.parse({ parallel: 4 });
const chain = planRead(outline('A'), outline('B'), outline('C'));
const question = (name = '1') => ({
  type: 'order-asked',
  ...{ name, tool: 'command', machine: 'here', lane: 9, log: 'log', share: { budgetUsd: 2 } },
  tasks: ['A', 'B', 'C'].map((key) => ({ key, id: key, wording: 'w', isAsked: true })),
});
const said = (finalText: string, more = {}) => ({
  end: 'exited',
  report: { finalText, usage: { costUsd: 1 }, ...more },
});
const GUESS = '{"dependsOn": {"A": [], "B": [], "C": ["B"]}}';

/** The events of a question about the chain for each of the results, in turn. */
function ask(...results) {
  const events = [chain];
  for (const [place, result] of results.entries()) {
    events.push(question(`${place}`));
    events.push(...judgeAnswer(stateAfter(events), settings, events.at(-1), result));
  }
  return events;
}

const readyIn = (state, changes = {}) =>
  assessTasks(state, { ...settings, ...changes }, getRecordedPlan(state))
    .ready.map(({ task }) => task.key)
    .join('');

describe('the question of the order', () => {
  test.each([
    ['a chain with several lanes', [chain], {}, true],
    ['one lane', [chain], { parallel: 1 }, false],
    ['the setting off', [chain], { guess_order: false }, false],
    ['independent tasks', [chain], { independent: true }, false],
    ['a declared order', [planRead(outline('A'), outline('B', { dependsOn: ['A'] }))], {}, false],
    ['one task', [], {}, false],
    ['an answer', ask(said(GUESS)), {}, false],
    ['an answer that was of no use', ask(said('No idea.')), {}, false],
    ['a question that was stopped, however often', ask(...Array(5).fill({ end: 'stopped' })), {}, true],
    ['a question that was killed', ask({ end: 'killed' }), {}, true],
    ['a question that was killed three times', ask(...Array(3).fill({ end: 'killed' })), {}, false],
    ['an added task', [ask(said(GUESS)), planRead(...chain.tasks, outline('D'))], {}, true],
    ['a reworded task', [ask(said(GUESS)), planRead(outline('A'), outline('B', { wording: 'new' }))], {}, true],
  ])('with %s', (_, events, changes, isDue) => {
    expect(isOrderUnknown(stateAfter(...events), { ...settings, ...changes })).toBe(isDue);
  });

  test.each([
    ['its last message', said(GUESS), 'AB'],
    ['its result file', said('Written.', { resultText: GUESS }), 'AB'],
    ['nothing usable', said('They all matter.'), 'A'],
    ['an agent that failed', said(GUESS, { trouble: { kind: 'error', message: 'It exited with code 1.' } }), 'A'],
  ])('an answer in %s', (_, result, ready) => {
    expect(readyIn(stateAfter(ask(result)))).toBe(ready);
  });

  test('a guess is not used once the setting is off, or for another wording', () => {
    expect(readyIn(stateAfter(ask(said(GUESS))), { guess_order: false })).toBe('A');
    expect(readyIn(stateAfter(ask(said(GUESS)), planRead(outline('A'), outline('B', { wording: 'new' }))))).toBe('A');
  });

  test('its share of the budget is promised to no other agent, and its cost is spent', () => {
    const limited = { ...settings, budget: 8 };
    expect(nextBudgetSlice(stateAfter(chain, question()), limited).budgetUsd).toBe(2);
    expect(stateAfter(ask(said(GUESS))).spent.costUsd).toBe(1);
  });

  test('a late answer to a question that was asked again costs money and changes nothing else', () => {
    const late = judgeAnswer(stateAfter(chain), settings, question('lost'), said(GUESS));
    const state = stateAfter(chain, question('lost'), question('again'), late);
    expect([state.spent.costUsd, state.orderQuestion.name, readyIn(state)]).toEqual([1, 'again', 'A']);
  });
});

describe('what a task is due for', () => {
  const dueOn = (commit, key, ...events) => {
    const state = stateAfter(ask(said(GUESS)), ...events);
    return findDue(state, settings, { plan: getRecordedPlan(state), commit, key });
  };

  test('it borrows the finished work that it needs, and is told what it lacks', () => {
    expect(dueOn('base', 'C', job(1, 'B').finish())).toMatchObject({ borrows: ['B'], needs: ['B'], lacks: ['A'] });
  });

  test('it cannot be made to start before that work is finished, or while a reviewer has yet to pass it', () => {
    expect(dueOn('base', 'C', job(1, 'B').start())).toBeUndefined();
    expect(dueOn('base', 'C', job(1, 'B').finish([{ kind: 'tests', detail: '' }]))).toBeUndefined();
  });

  test('finished work cannot be queued before its turn', () => {
    expect(dueOn('base', 'B', job(1, 'B').finish())).toBeUndefined();
    expect(dueOn('c1', 'B', job(1, 'B').finish(), job(1, 'A').stack())).toMatchObject({ progress: { next: 'queue' } });
  });
});
