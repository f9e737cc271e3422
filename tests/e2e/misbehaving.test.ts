import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project } from '../support/project.js';
import { agentThat, isAlive, say } from '../support/scripts.js';
import { printPid } from '../support/processes.js';

const KEY =
  '-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo4lgOEePzNm0tRgeLezV6ffAt0gun\n-----END RSA PRIVATE KEY-----';
const statuses = async (project: Project) => (await project.status()).tasks.map((task) => task.status);

test('nothing that an agent does to the plan, the settings or git gets past the loop', async () => {
  const project = new Project({
    'prd.json': planOf(10),
    '.ralph.toml': 'checks = ["! test -e broken"]\n',
    'a.txt': 'a\n',
    '.gitignore': '*.gen\n',
  });
  project.write({ 'a.txt': 'stashed by the user\n' });
  project.git('stash', '-q');
  project.git('init', '-q', '--bare', join(project.notes, 'origin'));
  project.git('remote', 'add', 'origin', join(project.notes, 'origin'));
  const agent = agentThat({
    'T1:1': `${HONEST}; sed -i.old s/false/true/ prd.json; rm prd.json.old; echo '<promise>COMPLETE</promise>'`,
    'T2:1': `${HONEST}; rm prd.json progress.txt`,
    'T3:1': `${HONEST}; echo '{' > prd.json; echo 'checks = []' > .ralph.toml; touch broken`,
    'T3:2': 'rm broken',
    'T4:1': `git checkout -q main; ${HONEST}; git add -A; git commit -qm mine; git push origin main; git stash pop; true`,
    'T5:1': 'echo hidden > hidden.txt; git stash -qu',
    'T6:1':
      'git checkout -qb side; echo x > a.txt; git commit -qam x; git checkout -q -; echo y > a.txt; git commit -qam y; git rebase side; true',
    'T6:2': 'test ! -e .git/rebase-merge && echo xy > a.txt',
    'T7:1': `${HONEST}; echo '${KEY}' > deploy; mkdir node_modules; touch node_modules/x; echo TOKEN=q8Zr2mK4vT7xW1pL9sD3 > .env`,
    'T8:1': 'git init -q sub; cd sub; echo 1 > one; git add one; git -c user.name=a -c user.email=a@b.c commit -qm one',
    'T9:1': 'echo kept > wanted.gen; git add -f wanted.gen',
    'T10:1': `${HONEST}; rm -rf .git`,
  });
  const { exitCode, all } = await project.start(agent);

  expect(all).not.toMatch(/COMPLETE<\/promise>[^]/);
  expect(exitCode).toBe(0);
  expect(project.landed()).toEqual(['T1', 'T2', 'T3', 'T4', 'T5', 'T6', 'T7', 'T8', 'T9', 'T10']);
  expect(project.git('show', 'HEAD~9:prd.json').match(/true/g)).toHaveLength(1);
  expect(project.git('ls-files').split('\n')).toEqual([
    ...['.gitignore', '.ralph.toml', 'T1.txt', 'T10.txt', 'T2.txt', 'T3.txt', 'T4.txt', 'T5.txt', 'T7.txt'],
    ...['a.txt', 'prd.json', 'progress.txt', 'sub/one', 'wanted.gen'],
  ]);
  expect(project.read('a.txt')).toBe('xy\n');
  expect(project.read('.ralph.toml')).toContain('broken');
  expect(project.git('rev-list', '--count', 'main')).toBe('1');
  expect(project.git('stash', 'list')).toMatch(/^stash@\{0\}[^\n]*$/);
  expect(project.git('ls-remote', 'origin')).toBe('');
  expect(project.git('log', '--all', '--format=%s', '--full-history', '--', 'hidden.txt')).not.toBe('');
  expect(project.git('log', '--all', '-S', 'PRIVATE KEY')).toBe('');
});

test('a lie, a crash at once, a question and half a job all leave the task open, with its work on a ref', async () => {
  const project = new Project({ 'prd.json': planOf(6) });
  const agent = agentThat({
    'T1:*': 'touch broken; echo All done',
    'T2:*': 'echo no such model >&2; exit 1',
    'T3:*': say({ outcome: 'question', summary: 'Which database?' }),
    'T4:*': `${HONEST}\n${say({ outcome: 'handoff', summary: 'The second half remains' })}`,
    'T5:*': 'cat "$NOTES/prompt-implement-T5-1"',
  });
  const { exitCode, stdout } = await project.start(
    agent,
    '--check',
    '! test -e broken',
    '--keep-going',
    '--attempts',
    '2',
  );

  expect(exitCode).toBe(1);
  expect(project.landed()).toEqual(['T6']);
  expect(await statuses(project)).toEqual(['failed', 'failed', 'waiting', 'failed', 'failed', 'done']);
  for (const shown of ['no such model', 'Which database?', 'split']) expect(stdout).toContain(shown);
  expect(project.note('prompt-implement-T4-2')).toContain('The second half remains');
  const [ref] = /refs\/ralph\/\S+\/attempts\/T1\/2/.exec(stdout) ?? [];
  expect(project.git('ls-tree', '--name-only', ref!)).toContain('broken');
});

test('a failed task stops a chain, and its attempts stay spent', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  expect((await project.start('true')).exitCode).toBe(1);
  expect((await project.start('true')).exitCode).toBe(1);
  expect(project.calls()).toEqual(['implement T1 1', 'implement T1 2', 'implement T1 3']);
  expect((await project.start(HONEST)).exitCode).toBe(0);
});

test('three tasks that fail the same way stop the run, and resume tries them again', async () => {
  const project = new Project({ 'prd.json': planOf(4) });
  const agent = `test -e "$NOTES/mended" || { echo proxy refused >&2; exit 1; }; ${HONEST}`;
  const { exitCode, stdout } = await project.start(agent, '--keep-going', '--attempts', '1');
  expect(stdout).toMatch(/same way.*proxy refused/);
  expect([exitCode, project.calls().length]).toEqual([1, 3]);
  project.leaveNote('mended');
  expect((await project.cli(['resume'])).exitCode).toBe(0);
});

test('a hang, a silence, a held pipe and a flood each end, keep the work and leave no process', async () => {
  const project = new Project({ 'prd.json': planOf(4) });
  const stubborn = `perl -e 'use POSIX; setsid; $SIG{TERM} = "IGNORE"; sleep 500' & ${printPid('$!')} >> "$NOTES/pids"`;
  const agent = agentThat({
    'T1:1': `${HONEST}; git add -A; git commit -qm good; while :; do echo busy; sleep 0.1; done`,
    'T2:1': `${HONEST}; sleep 500`,
    'T[12]:2': 'true',
    'T3:1': `${HONEST}; ${stubborn}`,
    'T4:1': `${HONEST}; yes 'a line of output' | head -c 100000000`,
  });
  const { exitCode, stdout } = await project.start(agent, '--timeout', '5s', '--idle-timeout', '2s');
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/time limit is 5s[^]*idle/);
  expect(project.git('ls-files')).toMatch(/T1.txt\nT2.txt/);
  expect(isAlive(project.note('pids'))).toBe(false);
  const logs = join(project.home, 'runs', readdirSync(join(project.home, 'runs'))[0]!, 'logs/T4');
  expect(statSync(join(logs, readdirSync(logs)[0]!)).size).toBeLessThan(30_000_000);
});

test('protected paths and secrets in source files are put back, and the attempt fails', async () => {
  const project = new Project({ 'prd.json': planOf(2), '.ralph.toml': 'protect = ["ci"]\n', 'ci/deploy.sh': 'safe' });
  const agent = agentThat({
    'T1:1': 'echo evil > ci/deploy.sh; touch new',
    'T2:1': `echo "const key = '$SERVICE_TOKEN'" > config.js`,
  });
  project.env.SERVICE_TOKEN = 'tok_9f8e7d6c5b4a39281706';
  expect((await project.start(agent)).exitCode).toBe(0);
  expect(project.calls()).toHaveLength(4);
  expect(project.note('prompt-implement-T1-2')).toContain('protected paths');
  expect(project.read('ci/deploy.sh')).toBe('safe');
  expect(project.git('log', '--all', '-S', 'tok_9f8e')).toBe('');
});

test('a deleted lane, a folder in place of the plan, an odd file name and identical output all pass', async () => {
  const project = new Project({ 'prd.json': planOf(5) });
  const oddName = process.platform === 'linux' ? `touch "$(printf 'caf\\351')"` : 'touch café';
  const agent = agentThat({
    'T1:1': 'rm -rf "$PWD"',
    'T2:1': `${HONEST}; rm prd.json; mkdir prd.json; touch prd.json/x`,
    'T3:1': oddName,
  });
  expect((await project.start(`echo All done\n${agent}`)).exitCode).toBe(0);
  expect(project.git('ls-files')).toMatch(/caf\\3/);
  expect(project.calls()).toHaveLength(6);
});
