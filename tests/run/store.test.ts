import { appendFileSync, cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { Journal } from '../../src/run/journal.js';
import { readSettingsInForce } from '../../src/run/run-settings.js';
import { StoredRun } from '../../src/run/store.js';
import { tempFolder } from '../support/folders.js';

let runs;
beforeEach(() => {
  runs = tempFolder();
  for (const id of ['good', 'recorded']) cpSync('tests/replay/fixtures/0.1.0', join(runs, id), { recursive: true });
});

test('every line of a journal that 0.1.0 wrote fits the schema', () => {
  const { entries, damagedLines } = StoredRun.find('recorded', runs).journal;
  expect([entries.length, damagedLines]).toEqual([52, []]);
});

test('a setting that is newer than the run gets its default', () => {
  writeFileSync(
    join(runs, 'recorded/settings.json'),
    '{"files":{},"flags":{"parallel":"2"},"settings":{"parallel":2}}',
  );
  expect(StoredRun.find('recorded', runs).readSettings().settings).toMatchObject({ parallel: 2, attempts: 3 });
});

test("a fleet's journal changes the run's settings, and none of a worker's own", () => {
  const run = StoredRun.find('recorded', runs);
  const { agent_cmd } = readSettingsInForce(run);
  run.journal.append({ type: 'settings-changed', rules: { attempts: 7, agent_cmd: 'another' } });
  const settings = readSettingsInForce(run);
  expect([settings.attempts, settings.agent_cmd]).toEqual([7, agent_cmd]);
});

test.each(['', '{"id":', '{"id":7}', '\0\0\0'])('a manifest of %j spoils only its own run, and is named', (content) => {
  writeFileSync(join(runs, 'recorded/run.json'), content);
  const messages = [];
  expect(StoredRun.all(runs, ({ message }) => messages.push(message))).toHaveLength(1);
  expect(messages).toEqual([expect.stringContaining(`${join(runs, 'recorded/run.json')} is damaged`)]);
});

test('a journal passes over a torn line silently, and notes one that is no entry', () => {
  const path = join(tempFolder(), 'journal.jsonl');
  appendFileSync(
    path,
    '{"events":[{"type":"paused"}]}\n{"events":[{"type":"from-the-future","at":1}]}\n{"events":[{"ty',
  );
  const journal = new Journal(path);
  journal.append({ type: 'stop-requested' });
  expect(journal.damagedLines).toEqual([1, 2]);
  expect(journal.state).toMatchObject({ paused: false, stopRequested: true, commandCount: 1 });
});

test.each(['', '\0\0\0\n', 'not a journal\n'])('a journal of %j is noted as damaged', (content) => {
  const path = join(tempFolder(), 'journal.jsonl');
  writeFileSync(path, content);
  expect(new Journal(path).damagedLines).toEqual([1]);
});
