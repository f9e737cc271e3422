import { cpSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Project, until } from '../support/project.js';
import { hasSandbox } from '../support/sandbox.js';
import { followGuide } from './follow.js';

const SAMPLE_TEST = `import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

test('the sample list is empty', () => assert.deepEqual(JSON.parse(readFileSync('generated/sample.json', 'utf8')), []));
`;

const testInSandbox = hasSandbox() ? test.concurrent : test.skip;

testInSandbox('the first run goes as its guide shows', async () => {
  const project = new Project(
    { '.gitignore': 'generated\n', 'generated/sample.json': '[]', 'test/sample.test.js': SAMPLE_TEST },
    { name: 'todo', commit: false },
  );
  cpSync('examples/todo/package.json', `${project.root}/package.json`);
  cpSync('examples/solutions/US-001', project.root, { recursive: true });
  project.commit('Add to-dos');

  await followGuide('docs/first-run.md', project);
  expect(project.landed()).toEqual(['US-001', 'US-002']);
});

test.concurrent("a night's run goes as its guide shows", async () => {
  const project = new Project({}, { name: 'todo', commit: false });
  cpSync('examples/todo', project.root, { recursive: true });
  project.commit('Plan a to-do app');
  project.env.SLOW_TASK = 'Complete to-dos';

  await followGuide('docs/overnight.md', project, async (command) => {
    if (command.includes('--detach')) await until(() => project.note('slow'), 60_000);
  });
  expect(project.landed()).toEqual(['US-001', 'US-002', 'US-003', 'US-004']);
});
