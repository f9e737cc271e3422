import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { assertCanOpenPullRequest, openPullRequest } from '../../src/reporting/pull-request.js';
import { writeFiles } from '../support/folders.js';
import { Recording } from './recording.js';

const URL = 'https://github.test/me/app/pull/1';

// Keeps one pull request in a file, beside a stranger's from a fork.
const GH = `#!/usr/bin/env node
const fs = require('node:fs');
const file = __dirname + '/../pr.json';
const [, verb, ...args] = process.argv.slice(2);
let pr = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file)) : undefined;
if (verb === 'list') console.log(JSON.stringify([{ url: 'fork', isCrossRepository: true }, ...(pr ? [pr] : [])]));
else if (verb === 'create' && !pr) console.log((pr = { url: '${URL}', args, isDraft: args.includes('--draft') }).url);
else if (args[0] !== pr.url) process.exit(1);
if (verb === 'ready') pr.isDraft = args.includes('--undo');
if (args.includes('--body-file=-')) pr.body = fs.readFileSync(0, 'utf8');
if (pr) fs.writeFileSync(file, JSON.stringify(pr));
`;

const { PATH } = process.env;
afterEach(() => void (process.env.PATH = PATH));

function withOrigin(options = {}) {
  const recording = new Recording(2, options);
  const { project, run } = recording;
  const origin = join(project.notes, 'origin.git');
  writeFiles(project.notes, { 'bin/gh': GH });
  process.env.PATH = project.env.PATH;
  project.git('clone', '-q', '--bare', '.', origin);
  project.git('remote', 'add', 'origin', origin);
  const land = (task) => {
    project.commit(task, { [task]: task });
    project.git('update-ref', run.ref('tip'), 'HEAD');
    recording.succeed(task);
    return project.git('rev-parse', 'HEAD');
  };
  const pushed = (branch = 'ralph/sample') => project.git('-C', origin, 'rev-parse', branch);
  return { project, run, land, pushed, pr: () => JSON.parse(project.note('pr.json')) };
}

test("opens a draft, then updates it and makes it ready, keeping people's words", async () => {
  const { project, run, land, pushed, pr } = withOrigin({ tasks: { T1: { title: 'Use my_secret_value' } } });
  const first = land('T1');
  expect(await openPullRequest(run, ['my_secret_value'])).toBe(URL);
  expect(pushed()).toBe(first);
  expect(pr()).toMatchObject({
    isDraft: true,
    args: expect.arrayContaining(['--head=ralph/sample', '--title=Sample']),
  });
  expect(pr().body).toMatch(/1 of 2 tasks done[^]*Use \\\[hidden/);

  project.leaveNote('pr.json', JSON.stringify({ ...pr(), body: `Above\n${pr().body}\nBelow` }));
  const second = land('T2');
  expect(await openPullRequest(run, [])).toBe(URL);
  expect(pushed()).toBe(second);
  expect(pr()).toMatchObject({ isDraft: false, body: expect.stringMatching(/^Above\n[^]*2 of 2 tasks[^]*\nBelow$/) });
  expect(pr().body).not.toContain('1 of 2');
});

test('never forces a push', async () => {
  const { project, run, land, pushed } = withOrigin();
  project.commit("A colleague's");
  project.git('push', '-q', 'origin', 'HEAD:refs/heads/ralph/sample');
  const theirs = pushed();
  project.git('reset', '-q', '--hard', 'HEAD~');
  land('T1');
  await expect(openPullRequest(run, [])).rejects.toThrow(/Could not push ralph\/sample[^]*rejected/);
  expect([pushed(), project.note('pr.json')]).toEqual([theirs, '']);
});

test('a pre-push hook can refuse the push', async () => {
  const { project, run, land } = withOrigin();
  land('T1');
  project.write({ '.git/hooks/pre-push': '#!/bin/sh\necho not today; exit 1\n' });
  await expect(openPullRequest(run, [])).rejects.toThrow('not today');
});

test("never pushes to origin's default branch", async () => {
  const { run, land, pushed } = withOrigin({ manifest: { branch: 'main' } });
  const before = pushed('main');
  land('T1');
  await expect(openPullRequest(run, [])).rejects.toThrow("origin's default branch");
  expect(pushed('main')).toBe(before);
});

test('says beforehand that origin or gh is missing', async () => {
  const { project } = withOrigin();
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
