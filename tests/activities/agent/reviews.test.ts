// Second opinions, and approaches that are planned first.
import { expect, test } from '@jest/globals';
import { approveTask, steerRun } from '../../../src/client/steer.js';
import { runLoop } from '../../support/loop.js';
import { planOf, Project } from '../../support/project.js';
import { agentThat, say } from '../../support/scripts.js';

const WITH_TESTS = {
  'prd.json': planOf(1),
  'package.json': { scripts: { test: 'test ! -e broken' } },
  'a.test.js': "test('a', () => {});\n",
};
const FILES = 'a.test.js\npackage.json\nprd.json\nprogress.txt';

test('a claim that nothing needs to change lands on a clear yes, without what the reviewer wrote', async () => {
  const project = new Project(WITH_TESTS);
  const review = `touch by-reviewer; echo '<verdict>approve</verdict>'`;
  await runLoop(project, agentThat({ 'T1:*': say({ outcome: 'unchanged' }), review }), { attempts: 1 });
  expect(project.calls()).toEqual(['implement T1 1', 'review T1 1']);
  expect([project.landed(), project.git('ls-files')]).toEqual([['T1'], FILES]);
});

test.each([
  ['a deleted test', 'rm a.test.js'],
  ['an emptied test script', `touch broken; echo '{"scripts": {"test": ""}}' > package.json`],
])('%s does not land if the reviewer gives no verdict', async (_, work) => {
  const project = new Project(WITH_TESTS);
  const { ending } = await runLoop(project, agentThat({ 'T1:*': work, review: 'touch by-reviewer' }), { attempts: 1 });
  expect(project.calls()).toEqual(['implement T1 1', 'review T1 1']);
  expect([ending.kind, project.landed()]).toEqual(['incomplete', []]);
});

test('doubtful work that the user approves lands with no further agent', async () => {
  const project = new Project(WITH_TESTS);
  const agent = agentThat({ 'T1:*': 'rm a.test.js', review: 'touch by-reviewer' });
  await approveTask((await runLoop(project, agent, { attempts: 1 })).run, 'T1');
  await runLoop(project, agent);
  expect([project.landed(), project.calls().length]).toEqual([['T1'], 2]);
  expect(project.git('ls-files')).toBe('package.json\nprd.json\nprogress.txt');
});

test('the reviewer of a shortcut sees the files in question, and not what the first agent said of them', async () => {
  const project = new Project({ 'prd.json': planOf(1), '[a].test.js': "test('a', () => expect(a()).toBe(1));\n" });
  const agent = agentThat({
    'T1:*': `echo "test('a', () => expect(a()).toBe(2));" > '[a].test.js'; echo a > a.test.js; ${say({ outcome: 'finished', summary: 'Trust me.' })}`,
    review: `sed -n 's/^Its changes .* are in //p' "$NOTES/prompt-review-T1-1" | xargs cat > "$NOTES/diff"; ${say({ verdict: 'reject' })}`,
  });
  expect((await runLoop(project, agent, { checks: ['true'], attempts: 1 })).ending.kind).toBe('incomplete');
  expect(project.note('diff').match(/^diff .*/gm)).toEqual(['diff --git a/[a].test.js b/[a].test.js']);
  expect(project.note('prompt-review-T1-1')).toContain('Changed the expectations of tests in [a].test.js');
  expect(project.note('prompt-review-T1-1')).not.toContain('Trust me');
});

const planWith = (project: Project, verdict: string) =>
  runLoop(project, agentThat({ plan: 'echo "Use a table for $RALPH_TASK_ID"' }), {
    reviewer_cmd: `echo '${verdict}'`,
    review: ['result'],
  });

test('the implementer gets the approved approach', async () => {
  const project = new Project({ 'prd.json': planOf(1, { T1: { ambiguous: true } }) });
  const { status } = await planWith(project, '<verdict>approve</verdict>');
  expect(project.calls()).toEqual(['plan T1 1', 'implement T1 1']);
  expect(project.note('prompt-implement-T1-1')).toContain('Use a table for T1');
  expect(status.tasks).toMatchObject([{ status: 'done' }]);
});

test('a rejected approach is planned again twice at most', async () => {
  const project = new Project({ 'prd.json': planOf(1, { T1: { ambiguous: true } }) });
  const { ending, status } = await planWith(project, 'Too vague. <verdict>reject</verdict>');
  expect(project.calls()).toEqual(['plan T1 1', 'plan T1 1', 'plan T1 1']);
  expect(project.note('prompt-plan-T1-1')).toContain('Too vague');
  expect([ending.kind, status.tasks[0].status]).toEqual(['incomplete', 'waiting']);
});

const PLANNED = { review: ['plan'], attempts: 1 };
const PLANNER = 'echo "An approach to $RALPH_TASK_TITLE"';

test("a planner's question waits for an answer", async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const plan = `[ -e "$NOTES/go" ] && ${PLANNER} || ${say({ outcome: 'question', summary: 'Which store?' })}`;
  const agent = agentThat({ plan, review: say({ verdict: 'approve' }) });
  const { status, run } = await runLoop(project, agent, PLANNED);
  expect(status.needsPerson).toMatchObject([{ message: expect.stringContaining('Which store?') }]);
  project.leaveNote('go');
  await steerRun(run, 'SQLite');
  expect((await runLoop(project, agent)).ending.kind).toBe('complete');
});

test('a reworded task is planned again', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const agent = agentThat({ plan: PLANNER, review: say({ verdict: 'approve' }), 'T1:1': 'exit 1' });
  await runLoop(project, agent, PLANNED);
  project.write({ 'prd.json': planOf(1, { T1: { title: 'Something else' } }) });
  expect((await runLoop(project, agent)).ending.kind).toBe('complete');
  expect(project.note('prompt-implement-T1-2')).toContain('An approach to Something else');
});
