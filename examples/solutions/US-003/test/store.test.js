import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { add } from '../src/add.js';
import { load, save } from '../src/store.js';

const folder = mkdtempSync(join(tmpdir(), 'todo-'));
after(() => rmSync(folder, { recursive: true }));

test('what was saved is loaded', () => {
  const todos = add([], 'Buy milk');
  save(join(folder, 'todos.json'), todos);
  assert.deepEqual(load(join(folder, 'todos.json')), todos);
});

test('a file that does not exist yet is an empty list', () => {
  assert.deepEqual(load(join(folder, 'missing.json')), []);
});
