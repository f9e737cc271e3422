// A run rehearses again when it is resumed after a problem, and when its settings change.
import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';

test("a hook's tool that has since been installed is no longer said to be missing", async () => {
  const project = new Project({ 'prd.json': planOf(1), 'a.ts': 'old fault\n' });
  const hookThatRuns = (tool: string) => ({
    '.git/hooks/pre-commit': `#!/bin/sh\ngit diff --cached --quiet -- a.ts || ${tool}\n`,
  });
  project.write(hookThatRuns('no-such-linter'));
  expect((await runLoop(project, HONEST)).ending.message).toContain('A commit is refused');

  project.write(hookThatRuns('! grep fault a.ts'));
  expect((await runLoop(project, HONEST)).ending.kind).toBe('complete');
});
