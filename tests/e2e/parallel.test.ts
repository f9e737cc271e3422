import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project } from '../support/project.js';
import { agentThat, say, waitFor } from '../support/scripts.js';

const ONLY_FOR_TASKS = '[ -n "$RALPH_TASK_ID" ] || exit 0';

/** Runs a plan on four lanes, and holds its branch to the promises. */
async function runLanes(project: Project, agent: string, check: string, ...flags: string[]) {
  // The rehearsal has no task, and nothing to wait for.
  const recorded = `${ONLY_FOR_TASKS}; { ${check}\n} && git rev-parse HEAD >> "$NOTES/passed"`;
  const lanes = ['--parallel', '4', '--max-checks', '8', '--no-guess-order'];
  const result = await project.startHere(agent, ...lanes, '--check', recorded, ...flags);
  for (const commit of project.git('rev-list', 'main..').split('\n').filter(Boolean))
    expect(project.note('passed')).toContain(commit);
  expect(project.git('rev-list', '--merges', 'HEAD')).toBe('');
  return result;
}

const begun = (task: string) => `touch "$NOTES/${task}"`;

test('two tasks that pass apart and break together: the second goes back to its agent', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const agent = agentThat({
    'T1:1': `${waitFor('T2')}; touch a`,
    'T2:1': `${begun('T2')}; ${waitFor('passed')}; touch b`,
    'T2:2': 'test -e a && mv b c',
  });
  expect((await runLanes(project, agent, '! { test -e a && test -e b; }', '--independent')).exitCode).toBe(0);
  expect(project.git('ls-files')).toBe('a\nc\nprd.json\nprogress.txt');
});

test('two tasks that edit the same line: the agent resolves it free of charge, and AGENTS.md never conflicts', async () => {
  const project = new Project({ 'prd.json': planOf(3), line: 'old\n', 'AGENTS.md': '# Notes\n' });
  const edit = 'echo "$RALPH_TASK_ID" > line; echo "- $RALPH_TASK_ID" >> AGENTS.md';
  const agent = agentThat({
    'T1:1': `${waitFor('T2')}; ${waitFor('T3')}; ${edit}`,
    'T[23]:1': `${begun('$RALPH_TASK_ID')}; ${waitFor('passed')}; ${edit}`,
    'T2:2': 'grep -q "<<<<<<<" line && echo both > line',
    'T3:*': 'echo I cannot resolve it',
  });
  expect((await runLanes(project, agent, 'true', '--independent', '--attempts', '1')).exitCode).toBe(1);
  expect(project.landed()).toEqual(['T1', 'T2']);
  expect([project.read('line'), project.read('AGENTS.md')]).toEqual(['both\n', '# Notes\n- T1\n- T2\n']);
});

test('the head of a full queue fails: the rest land without their agents running again, and dependants wait for it', async () => {
  const project = new Project({ 'prd.json': planOf(10, { T2: { dependsOn: ['T1'] }, T3: { dependsOn: ['T2'] } }) });
  const agent = agentThat({
    'T1:1': `${HONEST}; touch broken`,
    'T1:2': 'rm broken',
    'T*': `${waitFor('checking')}; ${HONEST}`,
  });
  const isFull = '[ "$(wc -l < "$NOTES/checking")" -ge 8 ]';
  const check = `echo >> "$NOTES/checking"; until ${isFull}; do sleep 0.05; done; ! test -e broken`;
  expect((await runLanes(project, agent, check, '--attempts', '2')).exitCode).toBe(0);
  expect(project.calls().filter((call) => !call.endsWith(' 1'))).toEqual(['implement T1 2']);
  expect(project.calls()).toHaveLength(11);
  expect(project.landed().filter((id) => /^T[123]$/.test(id))).toEqual(['T1', 'T2', 'T3']);
});

test("a chain overlaps a task's checks with the next agent, whose work never lands without it", async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const agent = agentThat({ 'T1:1': 'touch broken', 'T2:1': `test -e broken && ${begun('T2')} && ${HONEST}` });
  expect((await runLanes(project, agent, `${waitFor('T2')}; ! test -e broken`, '--attempts', '1')).exitCode).toBe(1);
  expect(project.landed()).toEqual([]);
  expect((await project.status()).tasks).toMatchObject([{ status: 'failed' }, { status: 'blocked' }]);
});

test.each([[[]], [['--serial-checks']]])('checks that share a port blame no task %j', async (flags) => {
  const project = new Project({ 'prd.json': planOf(3) });
  const check = `listen() { mkdir "$NOTES/port" || { echo clash >> "$NOTES/clashes"; return 1; }; trap 'rmdir "$NOTES/port"' EXIT; trap exit TERM; sleep 0.4; }; listen && test -n "$RALPH_LANE"`;
  expect((await runLanes(project, HONEST, check, '--independent', '--attempts', '1', ...flags)).exitCode).toBe(0);
  expect(project.calls()).toHaveLength(3);
  if (flags.length) expect(project.note('clashes')).toBe('');
});

test('nothing that rests on a failing candidate is ticked, charged or carried to the branch', async () => {
  const project = new Project({ 'prd.json': planOf(5), 'AGENTS.md': '# Notes\n' });
  const onBroken = (task: string, script: string) =>
    `if [ -e broken ]; then ${begun(task)}\n${script}\nelse ${HONEST}; fi`;
  const agent = agentThat({
    'T1:1': 'touch broken; echo "- of T1" >> AGENTS.md',
    'T2:1': `${waitFor('T3')}; ${waitFor('T4')}; ${waitFor('T5')}; ${HONEST}`,
    'T3:*': onBroken('T3', say({ outcome: 'unchanged' })),
    'T4:*': onBroken('T4', say({ outcome: 'blocked' })),
    'T5:*': onBroken('T5', 'echo "- of T5" >> AGENTS.md'),
    review: say({ verdict: 'approve' }),
  });
  const check = `${ONLY_FOR_TASKS}; ${waitFor('T5')}; ! test -e broken`;
  await project.startHere(
    agent,
    '--parallel',
    '2',
    '--max-checks',
    '4',
    '--independent',
    '--attempts',
    '1',
    '--check',
    check,
  );
  expect(project.landed().sort()).toEqual(['T2', 'T3', 'T4', 'T5']);
  expect([project.has('T3.txt'), project.read('AGENTS.md')]).toEqual([true, '# Notes\n- of T5\n']);
});

test('a failure on a candidate counts once that has landed', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const agent = agentThat({ 'T2:*': `${begun('T2')}; exit 1` });
  expect((await runLanes(project, agent, `${waitFor('T2')}; sleep 0.3`)).exitCode).toBe(1);
  expect(project.calls()).toEqual(['implement T1 1', 'implement T2 1', 'implement T2 2', 'implement T2 3']);
});

test('a conflict that markers cannot show does not land untouched', async () => {
  const project = new Project({ 'prd.json': planOf(2), logo: '\0old' });
  const draw = `printf '\\000%s' "$RALPH_TASK_ID" > logo`;
  const agent = agentThat({
    'T1:1': `${waitFor('T2')}; ${draw}`,
    'T2:1': `${begun('T2')}; ${waitFor('passed')}; ${draw}`,
  });
  expect((await runLanes(project, agent, 'true', '--independent', '--attempts', '1')).exitCode).toBe(1);
  expect([project.landed(), project.calls().at(-1)]).toEqual([['T1'], 'review T2 2']);
});
