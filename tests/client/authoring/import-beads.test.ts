import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { chooseTracker } from '../../../src/client/authoring/import/tracker.js';
import { importPlan } from '../../../src/client/authoring/import/write-plan.js';
import { loadPlan } from '../../../src/plan/load.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { Project } from '../../support/project.js';

const bead = (id, more = {}, ...links) => {
  const dependencies = links.map(([type, depends_on_id]) => ({ issue_id: id, depends_on_id, type }));
  return JSON.stringify({ id, title: `Do ${id}`, status: 'open', priority: 2, dependencies, ...more });
};

function setUp() {
  const folder = tempFolder();
  const path = join(folder, 'prd.json');
  function run(...lines) {
    writeFiles(folder, { 'issues.jsonl': `\ufeff${lines.join('\r\n')}\r\n` });
    return importPlan(path, chooseTracker(folder, 'issues.jsonl', { labels: [], numbers: [] }));
  }
  return { path, run, tasks: async () => (await loadPlan(path)).tasks };
}

test('takes the open work, with what blocks it', async () => {
  const { run, tasks } = setUp();
  const { leftOut } = await run(
    bead('old', { status: 'closed' }),
    bead('a', { acceptance_criteria: '- One\n- Two', design: 'Simple' }, ['blocks', 'old'], ['related', 'z']),
    bead('epic', { issue_type: 'epic' }, ['blocks', 'a']),
    bead('part', {}, ['parent-child', 'epic']),
    bead('z', { status: 'deferred' }, ['blocks', 'epic']),
    bead('gate', { issue_type: 'gate' }),
    bead('gated', {}, ['blocks', 'gate']),
  );
  expect(await tasks()).toMatchObject([
    { id: 'a', dependsOn: [], criteria: ['One', 'Two'], text: expect.stringContaining('design: Simple') },
    { id: 'part', dependsOn: ['a'], text: 'partOf: Do epic.' },
    { id: 'z', dependsOn: ['a', 'part'], optional: true },
  ]);
  expect(leftOut.join()).toMatch(/^epic: .*,gate: .*,gated: it waits for gate/);
});

test('importing again adds what is new, and keeps ticks and edits', async () => {
  const { path, run, tasks } = setUp();
  await run(bead('a'), bead('b'), bead('c'));
  const edited = `// Mine\n${readFileSync(path, 'utf8').replace('false', 'true').replace('Do b', 'Do b well')}`;
  writeFileSync(path, edited);
  await run(bead('a'), bead('b'), bead('c'));
  expect(readFileSync(path, 'utf8')).toBe(edited);

  const result = await run(
    bead('a'),
    bead('b', {}, ['blocks', 'd']),
    bead('c', { status: 'closed' }),
    bead('d', {}, ['blocks', 'a']),
  );
  expect(result).toMatchObject({ added: ['d'], ticked: ['c'] });
  expect(await tasks()).toMatchObject([
    { done: true },
    { title: 'Do b well', dependsOn: ['d'] },
    { done: true },
    { dependsOn: ['a'] },
  ]);
  expect(readFileSync(path, 'utf8')).toMatch(/^\/\/ Mine/);
});

test.each([
  [[bead('a'), '{"id": "b"'], 'issues.jsonl:2: this is not a line of JSON'],
  [['{"id": "a"}'], 'issues.jsonl:1: this is no Beads issue, as its "title"'],
  [['<<<<<<< HEAD', bead('a')], 'conflict marker'],
  [[bead('a', {}, ['blocks', 'b']), bead('b', {}, ['blocks', 'a'])], 'cycle: a -> b -> a'],
])('writes nothing for %j', async (lines, message) => {
  const { path, run } = setUp();
  await expect(run(...lines)).rejects.toThrow(message);
  expect(existsSync(path)).toBe(false);
});

test('plan import says what it wrote', async () => {
  const project = new Project({ 'issues.jsonl': bead('a') });
  const { stdout } = await project.cliHere(['plan', 'import', 'issues.jsonl', '-o', 'work.json']);
  expect(stdout).toBe('Added 1 task.\nWrote work.json. Read it, then run: ralph-temporal start work.json');
});
