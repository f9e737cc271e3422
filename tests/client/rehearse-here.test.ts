import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { rehearseHere } from '../../src/client/rehearse-here.js';
import { withEnvironment } from '../support/loop.js';
import { planOf, Project } from '../support/project.js';

async function findProblem(hook: string, uncommitted = {}) {
  const project = new Project({ 'src/a.ts': 'old fault\n' });
  project.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${hook}\n`, ...uncommitted });
  const [{ root }, before] = [project, project.git('status', '--porcelain', '--branch')];
  const rehearsal = await withEnvironment(project, () =>
    rehearseHere(root, '', join(root, 'prd.json'), { files: {}, flags: {} }, new AbortController().signal),
  );
  expect(project.git('status', '--porcelain', '--branch')).toBe(before);
  return rehearsal!.problem;
}

const forStaged = (pattern: string, command: string) => `git diff --cached --quiet -- '${pattern}' || ${command}`;

test('a hook whose tool for staged sources is not installed is found', async () => {
  expect(await findProblem(forStaged('*.ts', 'no-such-linter'))).toContain('A commit is refused');
});

test('an old fault in a source file is no problem', async () => {
  expect(await findProblem(forStaged('*.ts', '! grep fault src/a.ts'))).toBeUndefined();
});

test.each(['prd.json', 'progress.txt'])(
  'a hook that refuses %s is found before the plan is committed',
  async (path) => {
    expect(await findProblem(forStaged(path, 'exit 1'), { 'prd.json': planOf(1) })).toContain('A commit is refused');
  },
);
