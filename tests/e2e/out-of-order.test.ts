// A plan that declares no order, on several lanes. tests/plan and tests/run hold the rules; this is their wiring.
import { expect, test } from '@jest/globals';
import type { RunningCommand } from '../support/command.js';
import { Fleet } from '../support/fleet.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, say, waitFor } from '../support/scripts.js';

const begun = (name: string) => `touch "$NOTES/${name}"`;
const guess = (dependsOn: object) => `echo '${JSON.stringify({ dependsOn, costUsd: 1 })}' > "$RALPH_RESULT"`;
const LANES = ['--parallel', '4', '--attempts', '1'];

async function noteWhenSaid(project: Project, running: RunningCommand, words: string): Promise<void> {
  await until(() => running.output.all.includes(words));
  project.leaveNote('seen');
}

test('tasks work out of order, on the finished work that they need, and land in order', async () => {
  const project = new Project({ 'prd.json': planOf(4) });
  const agent = agentThat({
    plan: `${waitFor('T1')}; touch stray; ${guess({ T2: [], T3: ['T2'], T4: [] })}`,
    'T1:1': `${begun('T1')}; ${waitFor('T4-went-on')}; ${HONEST}`,
    'T2:1': `${waitFor('T4')}; ${HONEST}`,
    'T3:1': `test -e T2.txt && ${HONEST}`,
    'T4:1': `if [ -e T3.txt ]; then test -e half && test -e T2.txt && ${begun('T4-went-on')} && ${HONEST}
      else cp "$NOTES/prompt-implement-T4-1" "$NOTES/prompt"; touch half; ${begun('T4')}; ${say({ outcome: 'needs', needs: ['T3'], summary: 'The store is in db.ts' })}
      fi`,
  });
  const { exitCode, all } = await project.startHere(agent, ...LANES, '--check', 'test ! -e stray');
  expect([exitCode, project.landed()]).toEqual([0, ['T1', 'T2', 'T3', 'T4']]);
  expect(all).toContain('T3 needs T2');
  expect(project.note('prompt')).toMatch(/not in your files[^#]*- T3: Task 3\n- T2: Task 2\n- T1: Task 1\n/);
  expect(project.note('prompt-implement-T4-1')).toMatch(/stopped to wait[^#]*The store is in db.ts/);
  expect(project.git('show', 'HEAD')).not.toContain('db.ts');
  expect(project.git('log', '--format=%s', 'main..').split('\n')).toHaveLength(4);
  expect(project.git('show', '--format=', '--name-only', 'HEAD')).toBe('T4.txt\nhalf\nprd.json\nprogress.txt');
  const status = await project.status();
  expect([status.costUsd, status.tasks.map(({ attempts }) => attempts)]).toEqual([1, [1, 1, 1, 1]]);
});

test('a conflict and a failed check that come of starting early are free, also for a task that needs both sides', async () => {
  const project = new Project({ 'prd.json': planOf(5), line: 'old\n' });
  const agent = agentThat({
    plan: guess({ T2: [], T3: [], T4: ['T2', 'T3'], T5: [] }),
    'T1:1': `${waitFor('seen')}; ${waitFor('T5')}; ${HONEST}`,
    'T[23]:1': 'echo "$RALPH_TASK_ID" > line',
    'T3:2': 'grep -q "<<<<<<<" line && echo both > line',
    'T4:1': `grep -qx both line && ${HONEST}`,
    'T5:1': `${begun('T5')}; touch broken`,
    'T5:2': `test -e T4.txt && rm broken && ${HONEST}`,
  });
  const running = project.startHere(agent, ...LANES, '--check', 'test ! -e broken');
  await noteWhenSaid(project, running, 'waits for its turn');
  expect([(await running).exitCode, project.landed()]).toEqual([0, ['T1', 'T2', 'T3', 'T4', 'T5']]);
});

test('the question outlives a killed worker, and work that has finished behind a failed task is kept', async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  const agent = agentThat({
    plan: `${begun('asked')}; ${waitFor('killed')}; ${guess({ T2: [], T3: ['T2'] })}`,
    'T1:1': `${waitFor('T3')}; exit 1`,
    'T3:1': `${HONEST}; ${begun('T3')}`,
  });
  const first = project.start(agent, ...LANES);
  await until(() => project.calls().length === 2);
  first.kill('SIGKILL');
  await first;
  project.leaveNote('killed');
  expect([(await project.startHere(agent, ...LANES)).exitCode, project.landed()]).toEqual([1, []]);

  await project.cliHere(['retry', 'T1']);
  expect([(await project.cliHere(['resume'])).exitCode, project.landed()]).toEqual([0, ['T1', 'T2', 'T3']]);
  expect(project.calls().sort()).toEqual([
    'implement T1 1',
    'implement T1 2',
    'implement T2 1',
    'implement T3 1',
    'plan  1',
  ]);
});

test('a dependency that the plan has missed costs a second check and no attempt', async () => {
  const project = new Project({ 'prd.json': planOf(3, { T3: { dependsOn: ['T2'] } }) });
  const agent = agentThat({
    'T1:1': `${begun('T1')}; ${waitFor('seen')}; ${HONEST}`,
    'T2:1': `${waitFor('T1')}; ${HONEST}`,
  });
  const running = project.startHere(agent, ...LANES, '--check', 'test ! -e T2.txt || test -e T1.txt');
  await noteWhenSaid(project, running, 'is tried again behind T1');
  expect([(await running).exitCode, project.landed(), project.calls().length]).toEqual([0, ['T1', 'T2', 'T3'], 3]);
});

test('in a fleet too, a task starts on finished work before its turn', async () => {
  const fleet = new Fleet({ 'prd.json': planOf(3) });
  const agent = agentThat({
    plan: guess({ T2: [], T3: ['T2'] }),
    'T1:1': `${waitFor('T3')}; ${HONEST}`,
    'T3:1': `test -e T2.txt && ${begun('T3')} && ${HONEST}`,
  });
  try {
    for (const name of ['a', 'b', 'c']) fleet.worker(name, agent);
    expect((await fleet.laptop.cli(['start', '--fleet'])).exitCode).toBe(0);
    expect([fleet.landed(), fleet.laptop.calls().length]).toEqual([['T1', 'T2', 'T3'], 4]);
  } finally {
    await fleet.close();
  }
});
