import assert from 'node:assert/strict';
import { test } from 'node:test';
import { add } from '../src/add.js';
import { complete } from '../src/complete.js';

test('only the chosen to-do is completed', () => {
  const [first, second] = complete(add(add([], 'Buy milk'), 'Call home'), 2);
  assert.deepEqual([first.done, second.done], [false, true]);
});

test('an unknown id is refused', () => {
  assert.throws(() => complete([], 1), /no to-do 1/);
});
