import { expect, test } from '@jest/globals';
import { writeFiles } from '../../support/folders.js';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { agentThat } from '../../support/scripts.js';
import { projectWithLint, projectWithTests } from './support.js';

const LIKE_TSC = `grep -Hn any *.ts | sed -E 's/^([^:]+):([0-9]+):.*/\\1(\\2,1): error TS7005: It has an any type./' | grep . && exit 2; true`;

function projectWithTsc(script, tasks, files) {
  const project = projectWithLint('tsc', tasks, files);
  writeFiles(project.notes, { 'bin/tsc': `#!/bin/sh\n${script}\n` });
  return project;
}

test('an old red test lets good work land, and is named as a weaker check and not as none', async () => {
  const project = projectWithTests({ adds: 'ok', sums: 'ok', browser: 'red' });
  const { said, status, ending } = await runLoop(project, HONEST);
  expect(said).toMatch(/Already failing before the run: make test \(.*browser\)\. No task may add a failure/);
  expect(status.tasks).toMatchObject([
    { status: 'done', unchecked: false, weakerChecks: ['`make test` has 1 old failure and no new one'] },
  ]);
  expect(ending).toMatchObject({ kind: 'incomplete', message: expect.stringContaining('still fail: make test') });
});

test('a new failure does not hide behind an old one that was mended', async () => {
  const project = projectWithTests({ adds: 'ok', sums: 'ok', browser: 'red' });
  const { status } = await runLoop(project, 'echo red > cases/adds; echo ok > cases/browser', { attempts: 1 });
  expect(project.landed()).toEqual([]);
  expect(status.tasks[0].failure.message).toMatch(/Newly failing: .*adds\.$/);
});

test('an old failure that has been mended must stay mended', async () => {
  const project = projectWithTsc(LIKE_TSC, 2, { 'a.ts': 'any\n', 'b.ts': 'any\n' });
  await runLoop(project, agentThat({ 'T1:*': 'echo fine > a.ts', 'T2:*': 'echo any > a.ts' }), { attempts: 1 });
  expect(project.landed()).toEqual(['T1']);
  expect(project.note('prompt-implement-T2-1')).toContain('Add no new failure');
});

test('an old error may move to another line, but may not be repeated', async () => {
  const project = projectWithTsc(LIKE_TSC, 2, { 'a.ts': 'any\n' });
  await runLoop(project, agentThat({ 'T1:*': 'printf "x\\nany\\n" > a.ts', 'T2:*': 'echo any >> a.ts' }), {
    attempts: 1,
  });
  expect(project.landed()).toEqual(['T1']);
});

test('a red check that breaks down altogether is not taken for its old failures', async () => {
  const project = projectWithTsc(`test ! -e broken || exit 1; ${LIKE_TSC}`, 1, { 'a.ts': 'any\n' });
  const { status } = await runLoop(project, 'touch broken', { attempts: 1 });
  expect(status.tasks[0].failure.message).toContain('did not get far enough');
});

function projectWithScript(name, script) {
  const files = { 'prd.json': planOf(2), 'package.json': { scripts: { [name]: script } }, 'a.ts': 'any\n' };
  const project = new Project(files);
  writeFiles(project.notes, { 'bin/tsc': `#!/bin/sh\n${LIKE_TSC}\n` });
  return project;
}
const SECOND_ADDS_AN_ERROR = agentThat({ 'T2:*': 'echo any > b.ts' });

test('a build that stops at an old type error still refuses a new one', async () => {
  const project = projectWithScript('build', 'tsc -b && vite build');
  const { status } = await runLoop(project, SECOND_ADDS_AN_ERROR, { attempts: 1 });
  expect(project.landed()).toEqual(['T1']);
  expect(status.tasks[0].weakerChecks).toEqual([
    '`npm run build` has 1 old failure and no new one, but stops before its later steps',
  ]);
});

test('tests that an old type error keeps from running take allow_red, and the types still guard', async () => {
  const project = projectWithScript('test', 'tsc && jest');
  const { ending } = await runLoop(project, SECOND_ADDS_AN_ERROR, { attempts: 1 });
  expect(ending.message).toMatch(/later steps would guard nothing.*--allow-red/);
  await runLoop(project, SECOND_ADDS_AN_ERROR, { attempts: 1, allow_red: true });
  expect(project.landed()).toEqual(['T1']);
});

test('a found check that says nothing useful stops the run, and charges no attempt', async () => {
  const project = projectWithLint('test -e mended');
  const { ending } = await runLoop(project, agentThat({ 'T1:1': 'exit 1' }), { attempts: 2 });
  expect(ending).toMatchObject({ kind: 'halted', message: expect.stringMatching(/`make lint`.*--allow-red/) });
  expect(project.calls()).toHaveLength(1);

  project.commit('Mend', { mended: '' });
  await runLoop(project, agentThat({ 'T1:2': 'exit 1' }), { attempts: 2 });
  expect(project.landed()).toEqual(['T1']);
});

test('a found check most of whose tests fail stops the run', async () => {
  const { ending } = await runLoop(projectWithTests({ a: 'red', b: 'red', c: 'ok' }), HONEST);
  expect(ending.message).toContain('most of its tests fail (2 fail, 1 pass)');
});

test('with allow_red, such a check binds from the first time that it passes', async () => {
  const project = projectWithLint('test -e T2.txt', 3);
  const agent = agentThat({ 'T3:1': 'rm T2.txt', 'T3:2': `git checkout HEAD T2.txt; ${HONEST}` });
  const { ending, status } = await runLoop(project, agent, { allow_red: true });
  expect(project.note('prompt-implement-T2-1')).toContain('already failed before this run');
  expect([ending.kind, project.has('T2.txt')]).toEqual(['complete', true]);
  expect(status.tasks.map(({ unchecked }) => unchecked)).toEqual([true, false, false]);
});

test('tests that are red at the end leave the run incomplete, until the user mends them', async () => {
  const project = new Project({ 'prd.json': planOf(1), Makefile: 'test:\n\ttest -e mended\n' });
  expect((await runLoop(project, HONEST, { allow_red: true })).ending.kind).toBe('incomplete');
  project.commit('Mend', { mended: '' });
  expect((await runLoop(project, HONEST, { allow_red: true })).ending.kind).toBe('complete');
});

test('a check that the user mends binds from then on', async () => {
  const project = projectWithLint('test -e tidy', 2);
  await runLoop(project, HONEST, { allow_red: true, max_iterations: 1 });
  project.commit('Mend', { tidy: '' });
  await runLoop(project, 'rm tidy', { allow_red: true, max_iterations: 5, attempts: 1 });
  expect([project.landed(), project.calls().length]).toEqual([['T1'], 2]);
});

test('a runner with no tests is not red, until it has had some', async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  const output = '\\n RUN  v3.2.4 /app\\n\\nNo test files found, exiting with code 1\\n';
  writeFiles(project.notes, { 'bin/vitest': `#!/bin/sh\ntest -e some || { printf '${output}'; exit 1; }\n` });
  const agent = agentThat({ 'T2:*': 'touch some', 'T3:*': 'rm some' });
  const { status, said } = await runLoop(project, agent, { checks: ['true', 'vitest run'], attempts: 1 });
  expect(said).not.toContain('Already failing');
  expect(status.tasks).toMatchObject([
    { status: 'done', unchecked: false, weakerChecks: [expect.stringContaining('has no tests yet')] },
    { status: 'done', weakerChecks: [] },
    { status: 'failed', failure: { message: expect.stringContaining('finds no tests any more') } },
  ]);
});

test('a named check binds although it was red', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { said } = await runLoop(project, agentThat({ 'T1:2': 'touch wanted' }), { checks: ['test -e wanted'] });
  expect(said).toContain('You named it, so a task lands only if it passes');
  expect([project.landed(), project.calls().length]).toEqual([['T1'], 2]);
});
