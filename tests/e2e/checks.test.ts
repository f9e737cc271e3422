import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project } from '../support/project.js';
import { agentThat, say } from '../support/scripts.js';

const unchecked = async (project: Project) => (await project.status()).tasks.map((task) => Boolean(task.unchecked));

test('a new project gains checks as it grows', async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  const agent = agentThat({
    'T2:1': `echo '{"scripts": {"test": "test ! -e broken"}}' > package.json`,
    'T3:1': 'touch broken',
    'T3:2': `rm broken; ${HONEST}`,
  });
  expect((await project.start(agent)).exitCode).toBe(0);
  expect(await unchecked(project)).toEqual([true, false, false]);
  expect(project.calls()).toHaveLength(4);
});

test("a plan's own commands run only when the user opts in", async () => {
  const plan = planOf(1, { T1: { testCommands: ['touch "$NOTES/ran"; echo yes > "$NOTES/ran"'] } });
  for (const flags of [[], ['--plan-checks']]) {
    const project = new Project({ 'prd.json': plan });
    await project.start(HONEST, ...flags);
    expect(project.note('ran')).toBe(flags.length ? 'yes\n' : '');
  }
});

test('hooks run before the checks, and a refusal is a failed attempt', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.write({
    '.git/hooks/pre-commit': '#!/bin/sh\ntest ! -e ugly || exit 1\necho formatted > T1.txt; git add T1.txt\n',
  });
  const agent = agentThat({ 'T1:1': `${HONEST}; touch ugly`, 'T1:2': 'rm ugly' });
  expect((await project.start(agent, '--check', 'grep formatted T1.txt')).exitCode).toBe(0);
  expect(project.note('prompt-implement-T1-2')).toContain('commit hook');
  expect(project.read('T1.txt')).toBe('formatted\n');
});

test('a set-up that fails stops the run before any agent is paid', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { exitCode, stdout } = await project.start(HONEST, '--setup', 'false');
  expect(stdout).toContain('The set-up `false` failed');
  expect([exitCode, project.calls()]).toEqual([1, []]);
});

test('doubtful work lands only on a clear yes, or when the user approves it', async () => {
  const files = {
    'prd.json': planOf(3),
    'package.json': { scripts: { test: 'test ! -e broken' } },
    'a.test.js': "test('a', () => {});\n",
  };
  const project = new Project(files);
  const agent = agentThat({
    'T1:*': say({ outcome: 'unchanged' }),
    'T2:*': 'rm a.test.js',
    'T3:*': `touch broken; echo '{"scripts": {"test": ""}}' > package.json`,
    review: `touch by-reviewer; [ "$RALPH_TASK_ID" != T1 ] || echo '<verdict>approve</verdict>'`,
  });
  expect((await project.start(agent, '--keep-going', '--attempts', '1')).exitCode).toBe(1);
  expect(project.calls().filter((call) => call.startsWith('review'))).toHaveLength(3);
  expect(project.landed()).toEqual(['T1']);

  await project.cli(['approve', 'T2']);
  await project.cli(['resume']);
  expect(project.landed()).toEqual(['T1', 'T2']);
  expect(project.calls()).toHaveLength(6);
  expect(project.git('ls-files')).toBe('package.json\nprd.json\nprogress.txt');
});

test('approving work does not get it past the checks', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  await project.start('touch broken', '--check', 'test ! -e broken', '--attempts', '1');
  await project.cli(['approve', 'T1']);
  expect((await project.cli(['resume'])).exitCode).toBe(1);
  expect(project.landed()).toEqual([]);
});

test('an approach is replanned twice at most, and the implementer gets the approved one', async () => {
  const project = new Project({ 'prd.json': planOf(2, { T1: { ambiguous: true }, T2: { ambiguous: true } }) });
  const agent = agentThat({ plan: 'echo "Use a table for $RALPH_TASK_ID"' });
  const reviewer = `[ "$RALPH_TASK_ID" = T1 ] && echo '<verdict>approve</verdict>' || echo 'Too vague. <verdict>reject</verdict>'`;
  expect((await project.start(agent, '--reviewer-cmd', reviewer, '--review', 'result')).exitCode).toBe(1);
  expect(project.calls()).toEqual(['plan T1 1', 'implement T1 1', 'plan T2 1', 'plan T2 1', 'plan T2 1']);
  expect(project.note('prompt-implement-T1-1')).toContain('Use a table for T1');
  expect(project.note('prompt-plan-T2-1')).toContain('Too vague');
  expect((await project.status()).tasks).toMatchObject([{ status: 'done' }, { status: 'waiting' }]);
});

test("a check does not see a source file that git ignores, though its task's next agent does", async () => {
  const project = new Project({ 'prd.json': planOf(2), '.gitignore': 'lib/\n*.db\n' });
  const agent = agentThat({
    'T1:1': 'mkdir -p src/lib; echo true > src/lib/u.sh; echo ". src/lib/u.sh" > src/a.sh; touch dev.db',
    'T1:2': 'git add -f src/lib',
    'T2:1': `test ! -e dev.db && ${HONEST}`,
  });
  expect((await project.start(agent, '--check', 'sh < src/a.sh && test ! -e dev.db')).exitCode).toBe(0);
  expect(project.note('prompt-implement-T1-2')).toMatch(/Git ignores these.*src\/lib/);
  expect([project.has('src/lib/u.sh'), project.calls().length]).toEqual([true, 3]);
});

test('a hook that stages everything commits no secret', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.write({
    '.env': 'A=1',
    '.git/hooks/pre-commit': '#!/bin/sh\ngit add -A\n[ ! -e force ] || git add -f .env\n',
  });
  expect((await project.start(agentThat({ 'T1:1': `${HONEST}; touch force`, 'T1:2': 'rm force' }))).exitCode).toBe(0);
  expect([project.git('ls-files', '.env'), project.calls().length]).toEqual(['', 2]);
});

test("a planner's question waits for an answer, and a reworded task is planned again", async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const plan = `[ -e "$NOTES/go" ] && echo "An approach to $RALPH_TASK_TITLE" || ${say({ outcome: 'question', summary: 'Which store?' })}`;
  const agent = agentThat({ plan, review: say({ verdict: 'approve' }), 'T1:1': 'exit 1' });
  const start = () => project.start(agent, '--review', 'plan', '--attempts', '1');
  expect((await start()).stdout).toContain('Which store?');
  project.leaveNote('go');
  await project.cli(['steer', 'SQLite']);
  await start();
  project.write({ 'prd.json': planOf(1, { T1: { title: 'Something else' } }) });
  expect((await start()).exitCode).toBe(0);
  expect(project.note('prompt-implement-T1-2')).toContain('An approach to Something else');
});
