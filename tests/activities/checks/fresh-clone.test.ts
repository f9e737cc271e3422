// A check comes to the same in a lane as in a fresh clone.
import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { OFFLINE, tarball } from '../../workspace/support.js';

function offlineProject(files) {
  const project = new Project({ 'prd.json': planOf(1), '.gitignore': 'node_modules\n', ...files });
  Object.assign(project.env, OFFLINE);
  return project;
}

const manifestThatNeedsPad = () => ({
  dependencies: { pad: `file:${tarball('pad')}` },
  scripts: { test: 'node -r pad -e 0' },
});

test('a project two folders down, with no manifest above it, gets its packages', async () => {
  const project = offlineProject({ 'apps/web/package.json': manifestThatNeedsPad() });
  expect((await runLoop(project, HONEST)).ending.kind).toBe('complete');
});

test("a project that an agent adds, and that the root's script calls, gets its packages", async () => {
  const project = offlineProject({ 'package.json': {} });
  const agent = `mkdir web; echo '${JSON.stringify(manifestThatNeedsPad())}' > web/package.json
    echo '{"scripts":{"test":"npm --prefix web test"}}' > package.json`;
  expect((await runLoop(project, agent, { attempts: 1 })).ending.kind).toBe('complete');
});

test('a package that the lockfile lacks does not land until it is locked', async () => {
  const project = offlineProject({
    'package.json': {},
    'package-lock.json': { lockfileVersion: 3, packages: { '': {} } },
  });
  const agent = `echo '${JSON.stringify(manifestThatNeedsPad())}' > package.json; [ $RALPH_ATTEMPT = 1 ] || npm install`;
  expect((await runLoop(project, agent)).ending.kind).toBe('complete');
  expect(project.calls()).toHaveLength(2);
  expect(project.read('package-lock.json')).toContain('node_modules/pad');
});

test("a lockfile that is stale in the user's checkout too stops nothing", async () => {
  const lock = { lockfileVersion: 3, packages: { '': {} } };
  const project = offlineProject({ 'package.json': manifestThatNeedsPad(), 'package-lock.json': lock });
  expect((await runLoop(project, HONEST)).ending.kind).toBe('complete');
});

test('a check finds what the one before it built, though git does not ignore it', async () => {
  const project = offlineProject({});
  expect((await runLoop(project, HONEST, { checks: ['touch built', 'test -e built'] })).ending.kind).toBe('complete');
  expect(project.has('built')).toBe(false);
});

test("a check does not see the one before it rewrite the commit's files", async () => {
  const project = offlineProject({ source: 'messy' });
  const checks = ['echo tidy > source', 'grep messy source'];
  expect((await runLoop(project, HONEST, { checks })).ending.kind).toBe('complete');
});
