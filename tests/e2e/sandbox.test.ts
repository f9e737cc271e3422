import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { findProgram } from '../../src/lib/find-program.js';
import { writeFiles } from '../support/folders.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { hasSandbox } from '../support/sandbox.js';

const testInSandbox = hasSandbox() ? test : test.skip;
const tickPlanOf = ({ root }: Project) => `perl -pi -e s/false/true/ '${root}/prd.json'`;
/** A back end of the other system. */
const NONE_WORKS = { RALPH_SANDBOX: process.platform === 'linux' ? 'sandbox-exec' : 'landlock' };

testInSandbox('agents, set-up, hooks and checks all stay in the lane', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const stray = (name: string) => `echo ${name} >> "$NOTES/ran"; touch ~/${name} '${project.root}/${name}'; true`;
  project.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${stray('hook')}\n` });
  const agent = `${HONEST}; ${tickPlanOf(project)}; ${stray('agent')}`;
  const { exitCode, stdout } = await project.startHere(agent, '--setup', stray('setup'), '--check', stray('check'));

  expect([exitCode, project.landed(), project.git('status', '--porcelain')]).toEqual([0, ['T1', 'T2'], '']);
  expect(stdout).toContain(`Sandbox: ${process.env.RALPH_SANDBOX}`);
  expect(new Set(project.note('ran').trim().split('\n'))).toEqual(new Set(['agent', 'setup', 'hook', 'check']));
  expect(readdirSync(project.userHome).filter((name) => !name.startsWith('.'))).not.toContainEqual(
    expect.stringMatching(/^(agent|setup|hook|check)$/),
  );
});

testInSandbox('a refused path is named with the line that opens it', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  writeFiles(join(project.userHome, 'data'), {});
  const start = () => project.startHere(`${HONEST}; echo x > ~/data/out`, '--attempts', '1');
  const refused = await start();
  expect(refused).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('add write = ["~/data"] under') });

  writeFiles(project.home, { 'config.toml': '[sandbox]\nwrite = ["~/data"]\n' });
  expect((await start()).exitCode).toBe(0);
  expect(existsSync(join(project.userHome, 'data/out'))).toBe(true);
});

test('a repository cannot turn the sandbox off', async () => {
  const project = new Project({ 'prd.json': planOf(1), '.ralph.toml': '[sandbox]\nenabled = false\n' });

  expect(await project.startHere(HONEST)).toMatchObject({
    exitCode: 2,
    all: expect.stringContaining('may not set sandbox'),
  });
});

test('where no sandbox works, a run is refused with the cure and changes nothing', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { exitCode, all } = await project.cli(['start', '--agent-cmd', HONEST], { env: NONE_WORKS });

  expect([exitCode, project.git('branch', '--format=%(refname:short)')]).toEqual([2, 'main']);
  expect(all).toMatch(/No sandbox works here[^]*--no-sandbox/);
});

(findProgram('/usr/bin/git-lfs') ? test : test.skip)(
  'Git LFS works in a lane, and its files reach the checkout',
  async () => {
    const project = new Project({ 'prd.json': planOf(1) });
    project.git('lfs', 'install', '--local');
    project.commit('Add data', { '.gitattributes': '*.bin filter=lfs -text\n', 'old.bin': 'old' });
    project.write({
      '.git/hooks/pre-commit': '#!/bin/sh\n[ ! -e new.bin ] || { echo hooked >> new.bin; git add new.bin; }\n',
    });
    const { exitCode } = await project.startHere(
      'rm old.bin && git checkout old.bin && cat old.bin > new.bin && git add -A',
    );

    expect([exitCode, project.read('new.bin')]).toEqual([0, 'oldhooked\n']);
    expect(project.git('show', 'HEAD:new.bin')).toContain('git-lfs');
  },
);
