import { expect, test } from '@jest/globals';
import { orderQuestion, readOrderAnswer } from '../../src/agents/order-question.js';

const tasks = ['1', '2', '3'].map((id) => ({ id, key: `k${id}`, title: `Do ${id}`, text: 'In\ndb.js' }));
const read = (answer, asked?) => {
  const needs = readOrderAnswer(answer, tasks, asked);
  return needs && Object.fromEntries(needs);
};

test('takes only earlier tasks that exist, from the last table in the answer', () => {
  const answer =
    'Not {"dependsOn": {"2": []}}, but:\n```json\n{"dependsOn": {"1": ["2"], "2": [1, "1", "2", "9"], "3": [], "9": ["1"]}}\n```';
  expect(read(answer)).toEqual({ k1: [], k2: ['k1'], k3: [] });
});

test('a task that the answer passes over needs all before it', () => {
  expect(read('{"dependsOn": {"2": [], "3": "1"}}')).toEqual({ k1: [], k2: [], k3: ['k1', 'k2'] });
});

test.each([
  '',
  'All independent.',
  '{"dependsOn": {}}',
  '{"dependsOn": ["1"]}',
  '{"dependsOn": {"9": []}}',
  orderQuestion(tasks, ''),
])('an unusable answer is undefined (%#)', (answer) => expect(read(answer)).toBeUndefined());

test('can ask about some tasks only', () => {
  expect(orderQuestion(tasks, 'Tags', [tasks[2]])).toMatch(
    /Tags\n\{"id":"1","title":"Do 1","text":"In db.js"\}[^]*these tasks: 3,/,
  );
  expect(read('{"dependsOn": {"2": [], "3": ["1"]}}', [tasks[2]])).toEqual({ k3: ['k1'] });
});

test('tasks that share an id go by their keys', () => {
  const twins = tasks.map((task) => ({ ...task, id: 'a' }));
  expect(orderQuestion(twins, '')).toContain('"id":"k2"');
  expect(readOrderAnswer('{"dependsOn": {"k3": ["k2"]}}', twins).get('k3')).toEqual(['k2']);
});
