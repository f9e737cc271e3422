import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, CLAUDE_DONE, installClaude, pauseAt, say } from '../support/scripts.js';

test('a plan becomes one checked commit per task, each with its tick and its progress entry', async () => {
  const project = new Project({
    'prd.json': planOf(3, { T1: { description: 'Its own text' }, T2: { description: 'Another text' } }),
  });
  const before = project.read('prd.json');
  const agent = agentThat({
    'T1:1': `${HONEST}; git add -A; git commit -qm mine; echo more > more.txt\n${say({ outcome: 'finished', summary: 'Made it.', learnings: ['A lesson'], patterns: ['A pattern'] })}`,
    'T2:1': `${HONEST}; touch broken`,
    'T2:2': 'test -f T2.txt && rm broken',
  });
  const check = 'test "$CI" = 1 && ! read line && { ! test -e broken || { echo it is broken; false; }; }';
  const { exitCode, stdout } = await project.start(agent, '--check', check);

  expect(stdout.split('\n').at(-1)).toBe('<promise>COMPLETE</promise>');
  expect(exitCode).toBe(0);
  expect(project.git('branch', '--show-current')).toBe('ralph/sample');
  expect(project.git('log', '--format=%s', 'main..')).toBe('feat: T3 - Task 3\nfeat: T2 - Task 2\nfeat: T1 - Task 1');
  expect(project.git('show', '--format=', '--name-only', 'HEAD~2')).toBe('T1.txt\nmore.txt\nprd.json\nprogress.txt');
  expect(project.git('status', '--porcelain')).toBe('');
  expect(project.read('prd.json')).toBe(before.replaceAll('false', 'true'));
  expect(project.read('progress.txt')).toMatch(
    /## Codebase Patterns\n- A pattern\n\n## .* T1 - Task 1\n- Summary: Made it.\n- Files: .*more.txt.*\n- Learned: A lesson/,
  );

  expect(project.note('prompt-implement-T1-1')).toContain(check);
  expect(project.note('prompt-implement-T1-1')).toContain('Its own text');
  expect(project.note('prompt-implement-T1-1')).not.toContain('Another text');
  const [, log = ''] = /Its whole output: (.*)/.exec(project.note('prompt-implement-T2-2')) ?? [];
  expect(project.note(log.replace(project.home, 'ralph-home'))).toContain('it is broken');

  const status = await project.status();
  expect(status).toMatchObject({
    state: 'complete',
    costUsd: null,
    tasks: [{ attempts: 1 }, { status: 'done', attempts: 2 }, { attempts: 1 }],
  });
  expect(existsSync(join(project.home, 'lanes'))).toBe(false);
  expect(statSync(project.home).mode & 0o077).toBe(0);

  expect((await project.startHere(agent)).exitCode).toBe(0);
  expect(project.calls()).toHaveLength(4);
});

test('it works with no commit and no identity, from a subfolder, in an odd path', async () => {
  const plan = { project: 'Café app', userStories: [{ id: 'T1', title: 'One', passes: false }] };
  const files = {
    'web ü/prd.json': plan,
    'README.md': 'Hello',
    '.env': 'API_TOKEN=abcdef0123456789abcdef',
    'node_modules/x/a.js': '',
  };
  const project = new Project(files, { name: 'my proj é', commit: false, identity: false });
  project.write({ 'scaffolded/index.js': '' });
  project.git('init', '-q', 'scaffolded');
  const { exitCode } = await project.cli(
    ['start', '--agent-cmd', `test -f ../.env && ${HONEST}`, '--check', 'test -f T1.txt'],
    { cwd: 'web ü' },
  );
  expect(exitCode).toBe(0);
  expect(project.git('branch', '--show-current')).toBe('ralph/cafe-app');
  expect(project.git('ls-tree', '-rz', '--name-only', 'HEAD').split('\0')).toEqual([
    'README.md',
    'scaffolded/index.js',
    'web ü/T1.txt',
    'web ü/prd.json',
    'web ü/progress.txt',
    '',
  ]);
});

test('a ralph.sh user changes one word, and the last plan is archived', async () => {
  const project = new Project({
    'CLAUDE.md': 'Notes on the project',
    'scripts/ralph/CLAUDE.md': 'Pick the next story, my way.',
    'scripts/ralph/prd.json': { ...planOf(1), branchName: 'ralph/old' },
    'scripts/ralph/progress.txt': 'Old progress\n',
  });
  project.write({ 'scripts/ralph/prd.json': planOf(2) });
  installClaude(project, `${agentThat({})}\n${CLAUDE_DONE}`);
  expect((await project.cliHere(['start', '--tool', 'claude', '10'])).exitCode).toBe(0);

  expect(project.note('prompt-implement-T1-1')).toMatch(/my way[^]*do not pick a story/);
  expect(project.note('prompt-implement-T1-1')).not.toContain('Notes on the project');
  const [archive] = readdirSync(join(project.root, 'scripts/ralph/archive'));
  expect(archive).toMatch(/^\d{4}-\d\d-\d\d-old$/);
  expect(project.read(`scripts/ralph/archive/${archive}/prd.json`)).toContain('ralph/old');
  expect(project.read(`scripts/ralph/archive/${archive}/progress.txt`)).toBe('Old progress\n');
  expect(project.read('scripts/ralph/progress.txt')).not.toContain('Old progress');
  expect(project.git('status', '--porcelain')).toBe('');
  expect(await project.status()).toMatchObject({ costUsd: 0.5 });
});

test('a second start watches the live run, and --detach leaves it running', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const agent = `${pauseAt('work')}; ${HONEST}`;
  expect((await project.startHere(agent, '--detach')).exitCode).toBe(0);
  await until(() => project.note('at-work'));
  const second = project.startHere(agent, '--json');
  await until(() => second.output.stdout);
  project.leaveNote('go');
  const { exitCode, stdout } = await second;
  expect(exitCode).toBe(0);
  expect(stdout.split('\n').map((line) => JSON.parse(line).type)).not.toContain('run-started');
  expect(project.calls()).toEqual(['implement T1 1']);
  expect(project.landed()).toEqual(['T1']);
});
