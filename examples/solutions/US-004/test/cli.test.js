import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

const folder = mkdtempSync(join(tmpdir(), 'todo-'));
after(() => rmSync(folder, { recursive: true }));

const env = { TODO_FILE: join(folder, 'todos.json') };
const todo = (...args) => spawnSync(process.execPath, ['src/cli.js', ...args], { env, encoding: 'utf8' });

test('the list lasts from one command to the next', () => {
  todo('add', 'Buy', 'milk');
  assert.equal(todo('done', '1').stdout, '[x] 1 Buy milk\n');
});

test('a mistake exits 1 with a message', () => {
  const { status, stderr } = todo('done', '9');
  assert.deepEqual([status, stderr], [1, 'There is no to-do 9.\n']);
});
