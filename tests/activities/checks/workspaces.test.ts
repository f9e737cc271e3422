import { expect, test } from '@jest/globals';
import { writeFiles } from '../../support/folders.js';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { agentThat } from '../../support/scripts.js';

/** Prints as pnpm does, and like it gives up at the first red package unless it is told otherwise. */
const LIKE_PNPM = `#!/bin/sh
for package in packages/*; do
  echo "$package lint$ tsc"
  grep -q any $package/a.ts || continue
  echo "$package lint: a.ts(1,1): error TS7005: It has an any type."; echo "$package lint: Failed"; status=1
  [ "$1" = --no-bail ] || { echo ' ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL '; exit 1; }
done
exit \${status:-0}
`;

function workspaceWith(pnpm: string) {
  const project = new Project({
    'prd.json': planOf(2),
    'package.json': { scripts: { lint: 'pnpm -r lint' } },
    'packages/api/a.ts': 'any\n',
    'packages/web/a.ts': 'fine\n',
  });
  writeFiles(project.notes, { 'bin/pnpm': pnpm });
  return project;
}

test('an old failure in the first package lets good work land, and hides no new failure in the second', async () => {
  const project = workspaceWith(LIKE_PNPM);
  const { status } = await runLoop(project, agentThat({ 'T2:*': 'echo any > packages/web/a.ts' }), { attempts: 1 });
  expect(project.landed()).toEqual(['T1']);
  expect(status.tasks[1].failure.message).toContain('Newly failing: [packages/web] a.ts');
});

test("only the project's own command can pass a check", async () => {
  const { ending } = await runLoop(workspaceWith(LIKE_PNPM.replace('exit ${status:-0}', 'exit 0')), HONEST);
  expect(ending).toMatchObject({ kind: 'halted', message: expect.stringContaining('gives up at the first package') });
});
