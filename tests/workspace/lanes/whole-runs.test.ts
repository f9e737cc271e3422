// Lanes of projects that need more than their tracked files.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { planOf, Project } from '../../support/project.js';
import { git, repository, virtualenv } from '../support.js';

test("a Python project's tests import the lane's code, not the checkout's", async () => {
  const project = new Project({
    'prd.json': planOf(1),
    '.gitignore': '.venv\n',
    'src/app.py': 'ANSWER = 1\n',
    'tests/test_app.py':
      'import unittest, app, helper\nclass A(unittest.TestCase):\n    def test_a(self):\n        self.assertGreater(app.ANSWER, 0)\n',
  });
  const active = join(project.root, '.venv');
  virtualenv(active, project.root);
  Object.assign(project.env, { PIP_NO_INDEX: '1', VIRTUAL_ENV: active, PATH: `${active}/bin:${project.env.PATH}` });

  const { ending } = await runLoop(
    project,
    '[ $RALPH_ATTEMPT = 1 ] && echo "ANSWER = 0" > src/app.py || echo "ANSWER = 42" > src/app.py',
  );
  expect(ending.kind).toBe('complete');
  expect(project.calls()).toEqual(['implement T1 1', 'implement T1 2']);
  expect(project.git('diff', '--name-only', 'main').split('\n')).toEqual(['prd.json', 'progress.txt', 'src/app.py']);
});

test('a submodule is there offline, and a commit made in it reaches the user', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const origin = repository({ 'lib.txt': 'one\n' });
  git(project.root, 'submodule', 'add', origin, 'lib');
  project.commit('Add lib');
  rmSync(origin, { recursive: true });

  const agent = 'cd lib && echo $RALPH_TASK_ID >> lib.txt && git commit -qam $RALPH_TASK_ID';
  expect((await runLoop(project, agent, { checks: ['grep -q "${RALPH_TASK_ID:-one}" lib/lib.txt'] })).ending.kind).toBe(
    'complete',
  );
  project.git('submodule', 'update', '--no-fetch');
  expect(project.read('lib/lib.txt')).toBe('one\nT1\nT2\n');
});
