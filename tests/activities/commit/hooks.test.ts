import { describe, expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { tryCommit } from '../../../src/activities/commit/trial-commit.js';
import { openLocalServices } from '../../../src/activities/open-services.js';
import { writeFiles } from '../../support/folders.js';
import { runLoop, withEnvironment } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { agentThat, say } from '../../support/scripts.js';

const CONVENTIONAL = `head -1 "$1" | grep -qE '^[a-z]+(\\(.+\\))?: [^A-Z]' || { echo subject-case; exit 1; }`;
const TICKETS = `head -1 "$1" | grep -q '^ABC-1 ' || { echo 'no ticket'; exit 1; }`;

function projectWith(hooks) {
  const project = new Project({ 'prd.json': planOf(1) });
  for (const [name, script] of Object.entries(hooks))
    project.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  return project;
}

function lockKey(project) {
  writeFiles(project.notes, { 'bin/locked': '#!/bin/sh\necho "gpg: signing failed: Timeout" >&2; exit 2\n' });
  project.git('config', 'gpg.program', 'locked');
  project.git('config', 'commit.gpgSign', 'true');
}

const head = (project, format) => project.git('log', '-1', `--format=${format}`).trim();

test('a subject that the hook refuses gives way to a conventional one, and pre-commit runs once', async () => {
  const project = projectWith({
    'commit-msg': CONVENTIONAL,
    'pre-commit': '[ ! -e T1.txt ] || echo ran >> "$NOTES/pre-commit"',
  });
  await runLoop(project, HONEST);
  expect([head(project, '%s'), project.calls().length]).toEqual(['feat(T1): task 1', 1]);
  expect(project.note('pre-commit')).toBe('ran\n');
});

test('a hook that refuses every message halts the run, and `commit_message` lands the same work', async () => {
  const project = projectWith({ 'commit-msg': `[ -e T1.txt ] || exit 0\n${TICKETS}` });
  const { ending } = await runLoop(project, HONEST);
  expect(ending).toMatchObject({ kind: 'halted', message: expect.stringMatching(/no ticket.*commit_message/) });
  await runLoop(project, HONEST, { commit_message: 'ABC-1 {title}' });
  expect([head(project, '%s'), project.calls().length]).toEqual(['ABC-1 Task 1', 1]);
});

test('the commit-msg hook judges the message as prepare-commit-msg leaves it', async () => {
  const prepare = 'text=$(cat "$1"); echo "ABC-1 $text" > "$1"';
  const project = projectWith({ 'prepare-commit-msg': prepare, 'commit-msg': TICKETS });
  await runLoop(project, HONEST);
  expect(head(project, '%s')).toBe('ABC-1 feat: T1 - Task 1');
});

test('the trailers outlive a hook that rewrites the message', async () => {
  const project = projectWith({ 'commit-msg': 'echo "Its own words" > "$1"' });
  const { run } = await runLoop(project, HONEST);
  expect(head(project, '%B')).toBe(`Its own words\n\nRalph-Task: T1\nRalph-Run: ${run.id}`);
});

test("a hook's own repair is committed, with no further agent", async () => {
  const project = projectWith({ 'pre-commit': 'grep -qs untidy note.txt || exit 0\necho neat > note.txt; exit 1' });
  await runLoop(project, 'echo untidy > note.txt');
  expect([project.git('show', 'HEAD:note.txt'), project.calls().length]).toEqual(['neat', 1]);
});

test('a hook that never stops repairing is a failed attempt', async () => {
  const project = projectWith({ 'pre-commit': '[ -e T1.txt ] || exit 0\necho more >> T1.txt; exit 1' });
  const { status } = await runLoop(project, HONEST, { attempts: 1 });
  expect(status.needsPerson).toMatchObject([{ kind: 'failed', message: expect.stringContaining('commit hook') }]);
});

test('a commit that hooks have seen is signed', async () => {
  const project = projectWith({ 'pre-commit': 'true' });
  execaSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', `${project.notes}/key`]);
  const config = { 'gpg.format': 'ssh', 'user.signingKey': `${project.notes}/key`, 'commit.gpgSign': 'true' };
  for (const setting of Object.entries(config)) project.git('config', ...setting);
  await runLoop(project, HONEST);
  expect(project.git('cat-file', 'commit', 'HEAD')).toMatch(/^gpgsig [^]*Ralph-Task: T1/m);
});

test('a locked key halts the run, and is no failure of the task', async () => {
  const project = projectWith({ 'pre-commit': 'true' });
  lockKey(project);
  const { ending } = await runLoop(project, HONEST);
  expect(ending).toMatchObject({ kind: 'halted', message: expect.stringContaining('could not be signed') });
  project.git('config', 'commit.gpgSign', 'false');
  await runLoop(project, HONEST);
  expect([project.landed(), project.calls().length]).toEqual([['T1'], 1]);
});

test('the body and the progress entry tell of every attempt', async () => {
  const project = projectWith({});
  const agent = agentThat({
    'T1:1': `${HONEST}\n${say({ outcome: 'partly', summary: 'Added the table.', learnings: ['Use the helper'] })}`,
    'T1:2': `touch form\n${say({ outcome: 'finished', summary: 'Added the form.' })}`,
    'T1:3': `touch tidy\n${say({ outcome: 'finished', summary: 'Mended the lint.' })}`,
  });
  await runLoop(project, agent, { checks: ['test ! -e form -o -e tidy'] });
  for (const text of [head(project, '%b'), project.read('progress.txt')])
    expect(text).toMatch(/Mended the lint[^]*Added the table[^]*Added the form/);
  expect(project.read('progress.txt')).toContain('Learned: Use the helper');
  expect(project.note('prompt-implement-T1-3')).toContain('all that the task has changed');
});

describe('a trial commit', () => {
  async function trialIn(project) {
    const { run } = await runLoop(project, 'exit 1', { attempts: 1 });
    return withEnvironment(project, async () => {
      const services = await openLocalServices(run);
      return tryCommit(services, run.manifest.base, services.stop.signal).finally(() => services.repository.close());
    });
  }

  test('passes where a task would, and lands nothing', async () => {
    const project = projectWith({ 'commit-msg': CONVENTIONAL });
    expect([await trialIn(project), head(project, '%s')]).toEqual([undefined, 'Begin']);
  });

  test.each([
    ['message', { 'commit-msg': TICKETS, 'pre-commit': 'exit 1' }],
    ['hook', { 'pre-commit': 'exit 1' }],
  ])('gives the cause %j', async (cause, hooks) => {
    expect(await trialIn(projectWith(hooks))).toMatchObject({ cause, log: expect.stringContaining('trial-commit') });
  });

  test.each(['prd.json', 'progress.txt'])("finds a hook that refuses the loop's own change to %s", async (path) => {
    const project = projectWith({ 'pre-commit': `git diff --cached --quiet -- ${path}` });
    expect(await trialIn(project)).toMatchObject({ cause: 'hook' });
  });

  test('finds a locked key where there are no hooks', async () => {
    const project = projectWith({});
    lockKey(project);
    expect(await trialIn(project)).toMatchObject({ cause: 'signing' });
  });
});
