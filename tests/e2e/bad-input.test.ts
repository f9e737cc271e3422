import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project } from '../support/project.js';

const AGENT = ['--agent-cmd', HONEST];
const cycle = planOf(2, { T1: { dependsOn: ['T2'] }, T2: { dependsOn: ['T1'] } });

test.each([
  ['a missing plan', {}, AGENT, /prd\.json/],
  ['a named plan that is missing', {}, ['plan.json', ...AGENT], /plan\.json/],
  ['a malformed plan', { 'prd.json': '{\n"userStories": [\n{"id" 1}]}' }, AGENT, /prd\.json.*3/],
  ['no tasks', { 'prd.json': planOf(0) }, AGENT, /empty|no tasks/],
  ['a cycle', { 'prd.json': cycle }, AGENT, /cycle/],
  ['a bad branch name', { 'prd.json': planOf(1) }, [...AGENT, '--branch=-a..b'], /not a valid branch name/],
  ['an agent that is not installed', { 'prd.json': planOf(1) }, ['--tool', 'amp'], /amp is not installed/],
  [
    'an agent command that is not installed',
    { 'prd.json': planOf(1) },
    ['--agent-cmd', 'nosuch --go'],
    /nosuch is not/,
  ],
  ['a misspelt flag', { 'prd.json': planOf(1) }, [...AGENT, '--max-iteration', '3'], /unknown option/],
  [
    'an unknown setting',
    { 'prd.json': planOf(1), '.ralph.toml': 'chekcs = ["true"]' },
    AGENT,
    /chekcs is not a setting/,
  ],
  ['a time with no unit', { 'prd.json': planOf(1) }, [...AGENT, '--timeout', '30'], /--timeout.*unit/],
  ['a budget that cannot be kept', { 'prd.json': planOf(1) }, [...AGENT, '--budget', '5'], /--budget/],
])('%s exits 2 and changes nothing', async (_, files, args, cause) => {
  const project = new Project(files);
  const { exitCode, stderr } = await project.cliHere(['start', ...args]);
  expect(stderr).toMatch(cause);
  expect(exitCode).toBe(2);
  expect(project.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(existsSync(join(project.home, 'runs'))).toBe(false);
});

test('a merge in progress exits 2', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.write({ '.git/MERGE_HEAD': `${project.git('rev-parse', 'HEAD')}\n` });
  expect(await project.startHere(HONEST)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('git merge --abort'),
  });
});

test('a folder that is no repository exits 2', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  rmSync(join(project.root, '.git'), { recursive: true });
  expect(await project.startHere(HONEST)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('git init') });
});

test('a branch that holds another plan is not taken for this one, done', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.git('switch', '-qc', 'ralph/sample');
  project.commit('Done', { 'prd.json': planOf(1, { T1: { passes: true } }) });
  project.git('switch', '-q', 'main');
  project.commit('The next plan', { 'prd.json': planOf(1, { T1: { title: 'Something new' } }) });
  expect(await project.startHere(HONEST)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('holds another plan'),
  });
});

test('--dry-run shows the order, and changes nothing', async () => {
  const project = new Project({ 'prd.json': planOf(2, { T1: { dependsOn: ['T2'], priority: 0 } }) });
  const preview = JSON.parse((await project.startHere(HONEST, '--dry-run', '--json')).stdout);
  expect(preview).toMatchObject({ branch: 'ralph/sample', tasks: [{ id: 'T2' }, { id: 'T1' }] });
  expect(project.calls()).toEqual([]);
  expect(existsSync(project.home)).toBe(false);
});

test.each([
  [[], 'ralph/sample'],
  [['--branch', 'main'], 'main'],
])('with the flags %j, a plan that names the default branch would run on %s', async (flags, branch) => {
  const project = new Project({ 'prd.json': { ...planOf(1), branchName: 'main' } });
  expect(JSON.parse((await project.startHere(HONEST, '--dry-run', '--json', ...flags)).stdout).branch).toBe(branch);
  expect([project.calls(), existsSync(project.home)]).toEqual([[], false]);
});
