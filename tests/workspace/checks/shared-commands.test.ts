import { expect, test } from '@jest/globals';
import { filesOnDisk, resolveChecks } from '../../../src/workspace/checks/resolve.js';
import { putWholesFirst } from '../../../src/workspace/checks/shared-commands.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';

/** In the order in which they run. `(a)` runs only if the check that it is part of fails. */
async function describeRuns(scripts: object, named?: string[]): Promise<string> {
  const checks = await resolveChecks(filesOnDisk(writeFiles(tempFolder(), { 'package.json': { scripts } })), '', named);
  return putWholesFirst(checks)
    .map(({ name, partOf }) => name.replace(/^npm (run )?/, '').replace(/.*/, partOf ? '($&)' : '$&'))
    .join(' ');
}

test.each([
  [{ build: 'tsc && vite build', typecheck: 'tsc' }, 'build (typecheck)'],
  [{ build: 'tsc', typecheck: 'tsc' }, 'build (typecheck)'],
  [{ lint: 'eslint .', build: 'vite build', test: 'npm run lint && jest' }, 'build test (lint)'],
  [{ lint: 'eslint .', typecheck: 'tsc', test: 'tsc && npm run lint && jest' }, 'test (lint) (typecheck)'],
  [{ lint: 'eslint .', pretest: 'npm run lint', test: 'jest' }, 'lint test'],
  [{ lint: 'eslint . | tee log', test: 'npm run lint && jest' }, 'test (lint)'],
  [{ build: 'vite build', typecheck: 'tsc', test: 'npm run build && jest' }, '(build) typecheck test'],
])('%j shares commands: %s', async (scripts, expected) => {
  expect(await describeRuns(scripts)).toBe(expected);
});

test.each([
  'eslint . || true && jest',
  'eslint .; jest',
  'eslint . & jest',
  'npm run lint -- --quiet && jest',
  'CI= npm run lint && jest',
  'cd app && eslint . && jest',
  'node generate.js && eslint . && jest',
  'echo "a && eslint . && b" && jest',
  'npm test && eslint .',
])('`%s` does not stand in for `eslint .`', async (test) => {
  expect(await describeRuns({ lint: 'eslint .', test }, ['npm run lint', 'npm test'])).toBe('lint test');
});

test('a shared command runs once for a commit, and both checks count as passed', async () => {
  const project = new Project({ 'prd.json': planOf(1), 'count.sh': 'echo "$RALPH_TASK_ID" >> "$NOTES/count"' });
  const { run } = await runLoop(project, HONEST, { checks: ['sh count.sh', 'sh count.sh && true'] });
  expect(project.note('count').match(/T1/g)).toHaveLength(1);
  expect(run.journal.state.landings[0].results.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);
});
