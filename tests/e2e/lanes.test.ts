import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { tempFolder } from '../support/folders.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { git, repository, tarball, virtualenv } from '../workspace/support.js';

const SUCCESS = { exitCode: 0, all: expect.stringContaining('<promise>COMPLETE</promise>') };

function offlineProject(...args: ConstructorParameters<typeof Project>): Project {
  const project = new Project(...args);
  Object.assign(project.env, { npm_config_offline: 'true', npm_config_update_notifier: 'false', PIP_NO_INDEX: '1' });
  return project;
}

test("a Node project's Husky hook and .env work in the lane", async () => {
  const husky = join(tempFolder(), 'husky.tgz');
  execaSync('tar', ['czf', husky, 'husky'], { cwd: 'node_modules' });
  const project = offlineProject(
    {
      'prd.json': planOf(1),
      '.gitignore': 'node_modules\n.env\n',
      'package.json': {
        scripts: { prepare: 'husky', test: 'grep -q TOKEN .env' },
        devDependencies: { husky: `file:${husky}` },
      },
      '.husky/pre-commit': 'test ! -e debug.log\n',
    },
    { name: 'my café' },
  );
  project.write({ '.env': 'TOKEN=a-very-secret-value\n' });

  const run = await project.start(`${HONEST}; cat .env; rm -f debug.log; [ $RALPH_ATTEMPT != 1 ] || touch debug.log`);
  expect(run).toMatchObject(SUCCESS);
  expect(run.all).not.toContain('a-very-secret-value');
  expect(project.calls()).toEqual(['implement T1 1', 'implement T1 2']);
  expect(project.git('diff', '--name-only', 'main').split('\n')).toEqual(['T1.txt', 'prd.json', 'progress.txt']);
});

test("a Python project's tests import the lane's code, not the checkout's", async () => {
  const project = offlineProject({
    'prd.json': planOf(1),
    '.gitignore': '.venv\n',
    'src/app.py': 'ANSWER = 1\n',
    'tests/test_app.py':
      'import unittest, app, helper\nclass A(unittest.TestCase):\n    def test_a(self):\n        self.assertGreater(app.ANSWER, 0)\n',
  });
  const active = join(project.root, '.venv');
  virtualenv(active, project.root);
  Object.assign(project.env, { VIRTUAL_ENV: active, PATH: `${active}/bin:${project.env.PATH}` });

  const run = await project.start(
    '[ $RALPH_ATTEMPT = 1 ] && echo "ANSWER = 0" > src/app.py || echo "ANSWER = 42" > src/app.py',
  );
  expect(run).toMatchObject(SUCCESS);
  expect(project.calls()).toEqual(['implement T1 1', 'implement T1 2']);
  expect(project.git('diff', '--name-only', 'main').split('\n')).toEqual(['prd.json', 'progress.txt', 'src/app.py']);
});

test('a submodule is there offline, and a commit made in it reaches the user', async () => {
  const project = offlineProject({ 'prd.json': planOf(2) });
  const origin = repository({ 'lib.txt': 'one\n' });
  git(project.root, 'submodule', 'add', origin, 'lib');
  project.commit('Add lib');
  rmSync(origin, { recursive: true });

  const agent = 'cd lib && echo $RALPH_TASK_ID >> lib.txt && git commit -qam $RALPH_TASK_ID';
  expect(await project.start(agent, '--check', 'grep -q $RALPH_TASK_ID lib/lib.txt')).toMatchObject(SUCCESS);
  project.git('submodule', 'update', '--no-fetch');
  expect(project.read('lib/lib.txt')).toBe('one\nT1\nT2\n');
});

test('a dependency that one task adds reaches every lane', async () => {
  const project = offlineProject({
    'prd.json': planOf(3, { T2: { dependsOn: ['T1'] }, T3: { dependsOn: ['T1'] } }),
    'package.json': { name: 'app' },
  });
  cpSync(tarball('greeter'), join(project.notes, 'greeter.tgz'));
  const agent = `
    if [ $RALPH_TASK_ID = T1 ]; then cp "$NOTES/greeter.tgz" . && npm install --no-audit ./greeter.tgz; exit; fi
    node -p "require('greeter')" > $RALPH_TASK_ID.txt || exit
    echo $RALPH_LANE > "$NOTES/$RALPH_TASK_ID"
    until [ -e "$NOTES/T2" ] && [ -e "$NOTES/T3" ]; do sleep 0.1; done`;

  const run = await project.start(agent, '--parallel', '2', '--check', `node -e "require('greeter')"`);
  expect(run).toMatchObject(SUCCESS);
  expect(project.calls()).toHaveLength(3);
  expect(project.note('T2')).not.toBe(project.note('T3'));
  expect([project.read('T2.txt'), project.read('T3.txt')]).toEqual(['greeter\n', 'greeter\n']);
  expect(project.git('ls-files')).not.toContain('node_modules');
});
