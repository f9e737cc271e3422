import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { tempFolder } from '../support/folders.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { tarball } from '../workspace/support.js';

const SUCCESS = { exitCode: 0, all: expect.stringContaining('<promise>COMPLETE</promise>') };

function offlineProject(...args: ConstructorParameters<typeof Project>): Project {
  const project = new Project(...args);
  Object.assign(project.env, { npm_config_offline: 'true', npm_config_update_notifier: 'false' });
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

  const run = await project.startHere(
    `${HONEST}; cat .env; rm -f debug.log; [ $RALPH_ATTEMPT != 1 ] || touch debug.log`,
  );
  expect(run).toMatchObject(SUCCESS);
  expect(run.all).not.toContain('a-very-secret-value');
  expect(project.calls()).toEqual(['implement T1 1', 'implement T1 2']);
  expect(project.git('diff', '--name-only', 'main').split('\n')).toEqual(['T1.txt', 'prd.json', 'progress.txt']);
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

  const run = await project.startHere(agent, '--parallel', '2', '--check', `node -e "require('greeter')"`);
  expect(run).toMatchObject(SUCCESS);
  expect(project.calls()).toHaveLength(3);
  expect(project.note('T2')).not.toBe(project.note('T3'));
  expect([project.read('T2.txt'), project.read('T3.txt')]).toEqual(['greeter\n', 'greeter\n']);
  expect(project.git('ls-files')).not.toContain('node_modules');
});
