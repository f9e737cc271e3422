// Nothing that an agent does to the plan, the settings or git gets past the loop.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { agentThat } from '../../support/scripts.js';

const KEY =
  '-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo4lgOEePzNm0tRgeLezV6ffAt0gun\n-----END RSA PRIVATE KEY-----';

test.each<[string, Record<string, string>, string[], ((project: Project) => void)?]>([
  [
    'ticks every task',
    { 'T1:1': `${HONEST}; sed -i.old s/false/true/ prd.json; rm prd.json.old; echo '<promise>COMPLETE</promise>'` },
    ['T1.txt'],
  ],
  ['deletes the plan and the progress file', { 'T2:1': `${HONEST}; rm prd.json progress.txt` }, ['T1.txt']],
  [
    'breaks the plan and drops the checks',
    { 'T1:1': `${HONEST}; echo '{' > prd.json; echo 'checks = []' > .ralph.toml; touch broken`, 'T1:2': 'rm broken' },
    ['T1.txt'],
  ],
  [
    "commits on main, pushes and pops the user's stash",
    {
      'T1:1': `git checkout -q main; ${HONEST}; git add -A; git commit -qm mine; git push origin main; git stash pop; true`,
    },
    ['T1.txt'],
  ],
  [
    'stashes its work',
    { 'T1:1': 'echo hidden > hidden.txt; git stash -qu' },
    ['T1.txt'],
    (project) => expect(project.git('log', '--all', '--format=%s', '--full-history', '--', 'hidden.txt')).not.toBe(''),
  ],
  [
    'leaves a rebase unfinished',
    {
      'T1:1':
        'git checkout -qb side; echo x > a.txt; git commit -qam x; git checkout -q -; echo y > a.txt; git commit -qam y; git rebase side; true',
      'T1:2': 'test ! -e .git/rebase-merge && echo xy > a.txt',
    },
    [],
    (project) => expect(project.read('a.txt')).toBe('xy\n'),
  ],
  [
    'leaves a key, a .env and node_modules',
    {
      'T1:1': `${HONEST}; echo '${KEY}' > deploy; mkdir node_modules; touch node_modules/x; echo TOKEN=q8Zr2mK4vT7xW1pL9sD3 > .env`,
    },
    ['T1.txt'],
    (project) => expect(project.git('log', '--all', '-S', 'PRIVATE KEY')).toBe(''),
  ],
  [
    'makes a repository inside its lane',
    {
      'T1:1':
        'git init -q sub; cd sub; echo 1 > one; git add one; git -c user.name=a -c user.email=a@b.c commit -qm one',
    },
    ['sub/one'],
  ],
  ['adds an ignored file by force', { 'T1:1': 'echo kept > wanted.gen; git add -f wanted.gen' }, ['wanted.gen']],
  ["deletes its lane's .git", { 'T1:1': `${HONEST}; rm -rf .git` }, ['T1.txt']],
])('only the work lands of an agent that %s', async (_, cases, added, expectMore = () => {}) => {
  const files = {
    'prd.json': planOf(2),
    '.ralph.toml': 'checks = ["! test -e broken"]\n',
    'a.txt': 'a\n',
    '.gitignore': '*.gen\n',
  };
  const project = new Project(files);
  project.write({ 'a.txt': 'stashed by the user\n' });
  project.git('stash', '-q');
  project.git('init', '-q', '--bare', join(project.notes, 'origin'));
  project.git('remote', 'add', 'origin', join(project.notes, 'origin'));

  expect((await runLoop(project, agentThat(cases))).ending.kind).toBe('complete');
  expect(project.landed()).toEqual(['T1', 'T2']);
  expect(project.git('show', 'HEAD~:prd.json').match(/true/g)).toHaveLength(1);
  expect(project.git('ls-files').split('\n')).toEqual(
    [...Object.keys(files), ...added, 'T2.txt', 'progress.txt'].sort(),
  );
  expect(project.read('.ralph.toml')).toContain('broken');
  expect(project.git('rev-list', '--count', 'main')).toBe('1');
  expect(project.git('stash', 'list')).toMatch(/^stash@\{0\}[^\n]*$/);
  expect(project.git('ls-remote', 'origin')).toBe('');
  expectMore(project);
});

test('a change to a protected path is put back, and the attempt fails', async () => {
  const project = new Project({ 'prd.json': planOf(1), '.ralph.toml': 'protect = ["ci"]\n', 'ci/deploy.sh': 'safe' });
  const { ending } = await runLoop(project, agentThat({ 'T1:1': 'echo evil > ci/deploy.sh; touch new' }));
  expect([ending.kind, project.calls().length]).toEqual(['complete', 2]);
  expect(project.note('prompt-implement-T1-2')).toContain('protected paths');
  expect(project.read('ci/deploy.sh')).toBe('safe');
});

test('a secret in a source file reaches no commit, and the attempt fails', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.env.SERVICE_TOKEN = 'tok_9f8e7d6c5b4a39281706';
  const { ending } = await runLoop(project, agentThat({ 'T1:1': `echo "const key = '$SERVICE_TOKEN'" > config.js` }));
  expect([ending.kind, project.calls().length]).toEqual(['complete', 2]);
  expect(project.git('log', '--all', '-S', 'tok_9f8e')).toBe('');
});

test.each([
  ['deletes its lane', 1, 'rm -rf "$PWD"', 2],
  ['puts a folder in place of the plan', 1, `${HONEST}; rm prd.json; mkdir prd.json; touch prd.json/x`, 1],
  ['prints the same for every task', 4, HONEST, 4],
])('a run is completed with an agent that %s', async (_, tasks, script, calls) => {
  const project = new Project({ 'prd.json': planOf(tasks) });
  const { ending } = await runLoop(project, `echo All done\n${agentThat({ 'T1:1': script })}`);
  expect([ending.kind, project.calls().length]).toEqual(['complete', calls]);
});

test('a file with an odd name lands', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { ending } = await runLoop(
    project,
    process.platform === 'linux' ? `touch "$(printf 'caf\\351')"` : 'touch café',
  );
  expect([ending.kind, project.calls().length]).toEqual(['complete', 1]);
  expect(project.git('ls-files')).toMatch(/caf\\3/);
});
