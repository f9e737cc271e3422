import assert from 'node:assert/strict';
import { test } from 'node:test';
import { add } from '../src/add.js';

test('a new to-do is open and has the next id', () => {
  const todos = add([{ id: 7, title: 'Call home', done: true }], 'Buy milk');
  assert.deepEqual(todos[1], { id: 8, title: 'Buy milk', done: false });
});

test('a blank title is refused', () => {
  assert.throws(() => add([], ' '), /needs a title/);
});
