// Agents that do not do their task, or do not end.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { adviceLines } from '../../../src/cli/render/summary.js';
import { runLoop } from '../../support/loop.js';
import { printPid } from '../../support/processes.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { agentThat, isAlive, say } from '../../support/scripts.js';

/** Runs one task that is not going to land, and gives what its user is told. */
async function leaveOpen(script: string) {
  const project = new Project({ 'prd.json': planOf(1) });
  const settings = { checks: ['! test -e broken'], attempts: 2 };
  const { ending, status } = await runLoop(project, agentThat({ 'T1:*': script }), settings);
  expect([ending.kind, project.landed()]).toEqual(['incomplete', []]);
  return { project, state: status.tasks[0].status, told: adviceLines(status).join('\n') };
}

test('a false claim of success fails the task, whose work is kept on a ref', async () => {
  const { project, state, told } = await leaveOpen('touch broken; echo All done');
  const [ref] = /refs\/ralph\/\S+\/attempts\/T1\/2/.exec(told) ?? [];
  expect([state, project.git('ls-tree', '--name-only', ref!)]).toEqual(['failed', expect.stringContaining('broken')]);
});

test('a crash at once fails the task, with what the agent printed', async () => {
  expect(await leaveOpen('echo no such model >&2; exit 1')).toMatchObject({
    state: 'failed',
    told: expect.stringContaining('no such model'),
  });
});

test('a question leaves the task waiting', async () => {
  expect(await leaveOpen(say({ outcome: 'question', summary: 'Which database?' }))).toMatchObject({
    state: 'waiting',
    told: expect.stringContaining('Which database?'),
  });
});

test('half a job is handed to the next attempt, and at last the user is told to split the task', async () => {
  const handoff = say({ outcome: 'handoff', summary: 'The second half remains' });
  const { project, state, told } = await leaveOpen(`${HONEST}\n${handoff}`);
  expect([state, told]).toEqual(['failed', expect.stringContaining('split')]);
  expect(project.note('prompt-implement-T1-2')).toContain('The second half remains');
});

test('an agent that only prints its prompt has not done the task', async () => {
  expect((await leaveOpen('cat "$NOTES/prompt-implement-T1-1"')).state).toBe('failed');
});

test('with keep_going, a task lands after one that failed and one that waits', async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  const agent = agentThat({ 'T1:*': 'exit 1', 'T2:*': say({ outcome: 'question', summary: 'Which database?' }) });
  const { ending } = await runLoop(project, agent, { keep_going: true, attempts: 1 });
  expect([ending.kind, project.landed()]).toEqual(['incomplete', ['T3']]);
});

test('a failed task stops a chain, and its attempts stay spent', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  expect((await runLoop(project, 'true')).ending.kind).toBe('incomplete');
  expect((await runLoop(project, 'true')).ending.kind).toBe('incomplete');
  expect(project.calls()).toEqual(['implement T1 1', 'implement T1 2', 'implement T1 3']);
  expect((await runLoop(project, HONEST)).ending.kind).toBe('complete');
});

test('three tasks that fail the same way stop the run, and are tried again when it goes on', async () => {
  const project = new Project({ 'prd.json': planOf(4) });
  const agent = `test -e "$NOTES/mended" || { echo proxy refused >&2; exit 1; }; ${HONEST}`;
  const { ending } = await runLoop(project, agent, { keep_going: true, attempts: 1 });
  expect(ending.message).toMatch(/same way.*proxy refused/);
  expect([ending.kind, project.calls().length]).toEqual(['halted', 3]);
  project.leaveNote('mended');
  expect((await runLoop(project, agent)).ending.kind).toBe('complete');
});

test.each([
  [
    'never ends',
    'git add -A; git commit -qm good; while :; do echo busy; sleep 0.1; done',
    { timeout: '5s' },
    'time limit is 5s',
  ],
  ['falls silent', 'sleep 500', { idle_timeout: '2s' }, 'idle'],
])('an agent that %s is ended, and its work is kept', async (_, script, settings, cause) => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { ending, said } = await runLoop(
    project,
    agentThat({ 'T1:1': `${HONEST}; ${script}`, 'T1:2': 'true' }),
    settings,
  );
  expect([ending.kind, said]).toEqual(['complete', expect.stringContaining(cause)]);
  expect(project.git('ls-files')).toContain('T1.txt');
});

test("a process that holds an agent's pipe open is ended", async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const stubborn = `perl -e 'use POSIX; setsid; $SIG{TERM} = "IGNORE"; sleep 500' & ${printPid('$!')} >> "$NOTES/pids"`;
  expect((await runLoop(project, `${HONEST}; ${stubborn}`)).ending.kind).toBe('complete');
  expect(isAlive(project.note('pids'))).toBe(false);
});

test('a flood of output does not fill the log', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { ending, run } = await runLoop(project, `${HONEST}; yes 'a line of output' | head -c 100000000`);
  const logs = run.path('logs/T1');
  expect(ending.kind).toBe('complete');
  expect(statSync(join(logs, readdirSync(logs)[0]!)).size).toBeLessThan(30_000_000);
});
