import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { assertCanOpenPullRequest, openPullRequest } from '../../src/reporting/pull-request.js';
import { ScriptedGitHub } from '../support/github/scripted-github.js';
import { Project } from '../support/project.js';
import { Recording } from './recording.js';

const URL = 'http://github.localhost/me/app/pull/1';

async function withOrigin(options = {}) {
  const project = new Project({ 'README.md': 'A sample.\n' });
  const manifest = { base: project.git('rev-parse', 'HEAD'), ...options.manifest };
  const recording = new Recording(2, { ...options, project, manifest });
  const { run } = recording;
  const github = await ScriptedGitHub.serve(project);
  const land = (task, trailers = '') => {
    project.commit(`${task}\n\n${trailers}`, { [task]: task });
    project.git('update-ref', run.ref('tip'), 'HEAD');
    recording.succeed(task);
    return project.git('rev-parse', 'HEAD');
  };
  const pushed = (branch = 'ralph/sample') => project.git('-C', join(project.notes, 'me/app.git'), 'rev-parse', branch);
  return { project, run, land, pushed, github };
}

test("opens a draft, then updates it and makes it ready, keeping people's words", async () => {
  const { run, land, pushed, github } = await withOrigin({ tasks: { T1: { title: 'Use my_secret_value' } } });
  const first = land('T1');
  expect(await openPullRequest(run, ['my_secret_value'])).toBe(URL);
  expect(pushed()).toBe(first);
  const [pull] = github.pulls;
  expect(pull).toMatchObject({ draft: true, head: 'ralph/sample', base: 'main', title: 'Sample' });
  expect(pull.body).toMatch(/1 of 2 tasks done[^]*Use \\\[hidden/);

  pull.body = `Above\n${pull.body}\nBelow`;
  const second = land('T2');
  expect(await openPullRequest(run, [])).toBe(URL);
  expect(pushed()).toBe(second);
  expect(pull).toMatchObject({ draft: false, body: expect.stringMatching(/^Above\n[^]*2 of 2 tasks[^]*\nBelow$/) });
  expect(pull.body).not.toContain('1 of 2');
});

test("names the issues that its commits close, after those of an earlier run, and leaves a fork's alone", async () => {
  const { run, land, github } = await withOrigin();
  const body = '<!-- ralph-temporal -->\r\n\r\nCloses #1\r\n\r\nOld\r\n<!-- /ralph-temporal -->';
  github.pulls.push({ number: 1, head: 'stranger:ralph/sample', body: 'Theirs' });
  github.pulls.push({ number: 2, node_id: 'PR_2', head: 'ralph/sample', body, draft: false });
  land('T1', 'Closes: #2\nCloses: a/b#3\nRalph-Task: T1');
  await openPullRequest(run, []);
  expect(github.pulls).toMatchObject([
    { body: 'Theirs' },
    { draft: true, body: expect.stringContaining('\n\nCloses #1\nCloses #2\nCloses a/b#3\n\n**1 of 2') },
  ]);
});

test('never forces a push', async () => {
  const { project, run, land, pushed, github } = await withOrigin();
  project.commit("A colleague's");
  project.git('push', '-q', 'origin', 'HEAD:refs/heads/ralph/sample');
  const theirs = pushed();
  project.git('reset', '-q', '--hard', 'HEAD~');
  land('T1');
  await expect(openPullRequest(run, [])).rejects.toThrow(/Could not push ralph\/sample[^]*rejected/);
  expect([pushed(), github.pulls]).toEqual([theirs, []]);
});

test('a pre-push hook can refuse the push', async () => {
  const { project, run, land } = await withOrigin();
  land('T1');
  project.write({ '.git/hooks/pre-push': '#!/bin/sh\necho not today; exit 1\n' });
  await expect(openPullRequest(run, [])).rejects.toThrow('not today');
});

test("never pushes to origin's default branch", async () => {
  const { run, land, pushed } = await withOrigin({ manifest: { branch: 'main' } });
  const before = pushed('main');
  land('T1');
  await expect(openPullRequest(run, [])).rejects.toThrow("origin's default branch");
  expect(pushed('main')).toBe(before);
});

test('says beforehand that origin or gh is missing', async () => {
  const { project } = await withOrigin();
  await assertCanOpenPullRequest(project.root, 'ralph/sample');
  project.git('remote', 'remove', 'origin');
  await expect(assertCanOpenPullRequest(project.root)).rejects.toThrow('a remote named origin');
  rmSync(join(project.notes, 'bin/gh'));
  process.env.PATH = join(project.notes, 'bin');
  await expect(assertCanOpenPullRequest(project.root)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining('`gh` on PATH'),
  });
});

test.each(['', 'expired'])('says beforehand that gh is not logged in, with the token %j', async (token) => {
  const { project } = await withOrigin();
  project.leaveNote('token', token);
  await expect(assertCanOpenPullRequest(project.root)).rejects.toThrow('needs gh to be logged in');
});

test('says beforehand that gh is too old', async () => {
  const { project } = await withOrigin();
  project.leaveNote('bin/gh', '#!/bin/sh\necho gh version 1.14.0\n');
  await expect(assertCanOpenPullRequest(project.root)).rejects.toThrow('gh 2.0 or later, and this is 1.14');
});

test('a GitHub that is down does not keep a run from starting', async () => {
  const { project, github } = await withOrigin();
  github.isDown = true;
  await expect(assertCanOpenPullRequest(project.root, 'ralph/sample')).resolves.toBeUndefined();
});
