import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';

test('the next attempt has the files that the commit lacks, and is told why it lacks them', async () => {
  const project = new Project({ 'prd.json': planOf(1), '.gitignore': 'build/\n' });
  const agent = `
    if [ $RALPH_ATTEMPT = 2 ]; then cat > "$NOTES/prompt"; test -e dump.bin && git add -f src/build; exit; fi
    mkdir -p src/build; echo true > src/build/plan.sh; echo '. src/build/plan.sh' > test.sh
    dd if=/dev/null of=dump.bin bs=1048576 seek=101`;
  const { ending, said } = await runLoop(project, agent, { checks: ['sh test.sh'] });

  expect(ending.kind).toBe('complete');
  expect(project.git('ls-files', 'src', 'dump.bin')).toBe('src/build/plan.sh');
  for (const text of [said, project.note('prompt')]) {
    expect(text).toMatch(/ignores.*src\/build\/plan\.sh/);
    expect(text).toMatch(/dump\.bin.*over 100 MB/);
  }
});

test("an edit that the loop drops is named, and the agent's version is kept", async () => {
  const project = new Project({ 'prd.json': planOf(1), '.ralph.toml': '' });
  const { said, run } = await runLoop(project, `${HONEST}; echo 'attempts = 9' > .ralph.toml`);
  expect(said).toContain('the change to .ralph.toml is left out of the commit');
  expect(readFileSync(run.path('kept/T1/1/.ralph.toml'), 'utf8')).toBe('attempts = 9\n');
});

test("a build's output is there for the tests after it, and not for the next candidate", async () => {
  const project = new Project({ 'prd.json': planOf(2), '.gitignore': 'dist\n', 'src/util': '' });
  const agent = `${HONEST}; [ $RALPH_TASK_ID = T1 ] || mv src/util src/helpers`;
  await runLoop(project, agent, { checks: ['mkdir -p dist && cp src/* dist', 'test -e dist/util'], attempts: 1 });
  expect(project.landed()).toEqual(['T1']);
});
