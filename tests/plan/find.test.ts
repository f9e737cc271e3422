import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { findPlan } from '../../src/plan/find.js';
import { tempFolder, writeFiles } from '../support/folders.js';

function repositoryWith(...paths) {
  const above = writeFiles(tempFolder(), { 'prd.json': '' });
  return writeFiles(
    join(above, 'app'),
    Object.fromEntries(['.git/HEAD', 'src/deep/a.js', ...paths].map((path) => [path, ''])),
  );
}

test.each([
  [['scripts/ralph/prd.json', 'TASK.md'], 'scripts/ralph/prd.json'],
  [['prd.json', 'src/TASK.md'], 'src/TASK.md'],
  [['@fix_plan.md', 'TODO.md'], '@fix_plan.md'],
  [['.taskmaster/tasks/tasks.json'], '.taskmaster/tasks/tasks.json'],
  [['backlog/tasks/task-1 - A.md', 'backlog/tasks/task-2 - B.md'], 'backlog/tasks'],
  [['openspec/changes/a/tasks.md', 'openspec/changes/archive/b/tasks.md'], 'openspec/changes/a/tasks.md'],
  [['.kiro/specs/a/tasks.md'], '.kiro/specs/a/tasks.md'],
])('among %j, finds %s from a folder below', (paths, found) => {
  const root = repositoryWith(...paths);
  expect(findPlan(join(root, 'src/deep'))).toBe(join(root, found));
});

test('lists several plans', () => {
  expect(() => findPlan(repositoryWith('TASK.md', 'specs/my app/tasks.md'))).toThrow(
    "Name one:\n  ralph-temporal start TASK.md\n  ralph-temporal start 'specs/my app/tasks.md'",
  );
});

test('lists near misses, each with its command', () => {
  expect(() => findPlan(repositoryWith('web/prd.json', 'TODO.md', 'tasks/prd-a.md', '.beads/issues.jsonl'))).toThrow(
    /start TODO.md\n.*start web\/prd.json\n.*plan convert tasks\/prd-a.md\n.*plan import .beads\/issues.jsonl/,
  );
});

test("does not look above the repository's root", () => {
  expect(() => findPlan(repositoryWith())).toThrow('No plan found');
});

test.each([
  ['.taskmaster/tasks/tasks.json', '.taskmaster', '.taskmaster/tasks/tasks.json'],
  ['backlog/tasks/task-1 - A.md', 'backlog', 'backlog/tasks'],
  ['openspec/changes/a/tasks.md', 'openspec/changes/a', 'openspec/changes/a/tasks.md'],
])("finds %s in the tool's folder", (file, given, found) => {
  const root = repositoryWith(file);
  expect(findPlan(root, given)).toBe(join(root, found));
});
