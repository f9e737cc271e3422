import { dirname } from 'node:path';
import { expect, test } from '@jest/globals';
import { writeFiles } from '../../support/folders.js';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { hasSandbox } from '../../support/sandbox.js';
import { projectWithLint, projectWithTests } from './support.js';

test('a check that needs an ignored file stops the run with the setting that cures it, and loses no work', async () => {
  const project = projectWithLint('echo x >> generated/touched; cat generated/api', 1, {
    '.gitignore': 'generated\nscratch\n',
  });
  project.write({ 'generated/api': '', 'scratch/notes': '' });
  const { ending } = await runLoop(project, HONEST);
  expect(ending).toMatchObject({ kind: 'halted', message: expect.stringContaining('add `copy = ["generated"]`') });
  expect(project.has('generated/touched')).toBe(false);

  expect((await runLoop(project, HONEST, { copy: ['generated'] })).ending.kind).toBe('complete');
  expect(project.calls()).toHaveLength(1);
});

test('a test that is red only in the lane is not excused as an old failure', async () => {
  const runner = `import { readFileSync } from 'node:fs'; import test from 'node:test';
    test('a', () => {}); test('b', () => {}); test('reads', () => { readFileSync('sample.db'); });`;
  const project = projectWithTests({}, 1, { 'all.mjs': runner, '.gitignore': '*.db\n' });
  project.write({ 'sample.db': '' });
  expect((await runLoop(project, HONEST)).ending.message).toContain('copy = ["sample.db"]');
});

test('a check that reaches beside the repository is told from one that is simply red', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  writeFiles(dirname(project.root), { 'lib/lib.sh': 'true\n' });
  const { ending } = await runLoop(project, HONEST, { checks: ['. ../lib/lib.sh'] });
  expect(ending.message).toMatch(/cannot pass in a lane.*It needs \.\.\/lib from beside your repository/);
});

test("a check that enters a running container is named as the lane's fault", async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  writeFiles(project.notes, { 'bin/docker': '#!/bin/sh\necho "service web is not running"; exit 1\n' });
  const { ending } = await runLoop(project, HONEST, { checks: ['docker compose exec web pytest'] });
  expect(ending.message).toContain('docker compose run --rm');
});

(hasSandbox() ? test : test.skip)(
  'a test that only the sandbox makes red is not excused as an old failure',
  async () => {
    const runner = `import { writeFileSync } from 'node:fs'; import test from 'node:test';
    test('a', () => {}); test('b', () => {}); test('saves', () => { writeFileSync(process.env.HOME + '/data/a', ''); });`;
    const project = projectWithTests({}, 1, { 'all.mjs': runner });
    writeFiles(project.userHome, { 'data/.keep': '' });
    const { ending } = await runLoop(project, HONEST);
    expect(ending).toMatchObject({ kind: 'halted', message: expect.stringContaining('add write = ["~/data"]') });
    expect(project.landed()).toEqual([]);
  },
);

test('a hook that refuses every commit stops the run before an agent is blamed', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.write({ '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
  const { ending, status } = await runLoop(project, HONEST);
  expect(ending.message).toContain('A commit is refused before any task has begun');
  expect([status.tasks[0].failure, project.calls().length]).toEqual([undefined, 1]);
});

test('a run is rehearsed once, and not again when it is carried on', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const checks = ['echo "${RALPH_TASK_ID:-none}" >> "$NOTES/checked"'];
  await runLoop(project, HONEST, { checks, max_iterations: 1 });
  await runLoop(project, HONEST, { checks, max_iterations: 2 });
  expect(project.note('checked')).toBe('none\nT1\nT2\nnone\n');
});

test('a branch that fails in a new lane is not complete', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { ending } = await runLoop(project, HONEST, { checks: ['[ ! -e T1.txt ] || [ -n "$RALPH_TASK_ID" ]'] });
  expect(project.landed()).toEqual(['T1']);
  expect(ending).toMatchObject({ kind: 'incomplete', message: expect.stringContaining('fails in a new lane') });
});
