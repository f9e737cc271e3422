import { expect, test } from '@jest/globals';
import { listRuns, statusOf } from '../../src/client.js';
import { Recording } from './recording.js';

const statuses = ({ run }) => statusOf(run).tasks.map(({ status }) => status);
const commands = ({ run }) => statusOf(run).needsPerson.flatMap(({ remedies }) => remedies.map((r) => r.command));

test('follows a task from pending to done', () => {
  const recording = new Recording(1);
  const unlock = recording.live();
  const steps = [
    () => recording,
    () => recording.begin('T1'),
    () => recording.finish('T1'),
    () => recording.check('T1'),
    () => recording.land('T1'),
  ];
  const seen = steps.map((step) => statusOf(step().run).tasks.map(({ status, attempts }) => `${status} ${attempts}`));
  unlock();
  expect(seen.flat()).toEqual(['pending 0', 'running 1', 'queued 1', 'checking 1', 'done 1']);
});

test('a run whose worker is gone is interrupted, and says how to carry on', () => {
  const { run } = new Recording(1).begin('T1');
  expect(statusOf(run)).toMatchObject({
    state: 'interrupted',
    resume: `ralph-temporal resume ${run.id}`,
    lanes: [],
    tasks: [{ status: 'interrupted' }],
  });
});

test('a fleet run is not judged by the local lock, and says when no worker polls', () => {
  const { run } = new Recording(1, { manifest: { fleet: true } });
  expect([statusOf(run).state, statusOf(run, 2).state]).toEqual(['running', 'running']);
  expect(statusOf(run, 0)).toMatchObject({ state: 'waiting', waitingFor: [{ cause: 'worker' }] });
});

test('waits for a usage limit only until its reset, and shows a pause first', () => {
  const recording = new Recording(1);
  const unlock = recording.live();
  const hold = (until) => recording.add({ type: 'held', tool: 'claude', cause: 'limit', until, message: '' }).run;
  const until = Date.now() + 3_600_000;
  expect(statusOf(hold(Date.now() - 1)).state).toBe('running');
  expect(statusOf(hold(until))).toMatchObject({ state: 'waiting', waitingFor: [{ cause: 'limit', until }] });
  expect(statusOf(recording.add({ type: 'paused' }).run).state).toBe('paused');
  unlock();
});

test('a cost that nobody reported is unknown, and a sum that lacks one is a lower bound', async () => {
  const recording = new Recording(2).succeed('T1');
  expect(await recording.project.status()).toMatchObject({
    costUsd: null,
    tasks: [{ costUsd: null }, { costUsd: null }],
  });
  expect((await recording.project.cliHere(['status'])).stdout).toContain('cost unknown');

  recording.succeed('T2', { costUsd: 0.25, tokens: 1500 });
  expect(statusOf(recording.run)).toMatchObject({ costUsd: 0.25, costIsPartial: true });
  expect((await recording.project.cliHere(['status'])).stdout).toContain('1.5k tokens, cost at least $0.25');
});

test('a failed task blocks all that depends on it, and nothing else', () => {
  const tasks = { T1: { dependsOn: ['T2'] }, T2: { dependsOn: ['T3'] }, T5: { leftOut: true } };
  const recording = new Recording(5, { tasks }).fail('T3');
  expect(statuses(recording)).toEqual(['blocked', 'blocked', 'failed', 'pending', 'optional']);
  expect(statusOf(recording.run)).toMatchObject({ total: 4, tasks: { 0: { blockedBy: 'T3' } } });
});

test('a task that needs an optional one which was not asked for is blocked by it', () => {
  const recording = new Recording(2, { tasks: { T1: { leftOut: true }, T2: { dependsOn: ['T1'] } } });
  expect(statusOf(recording.run).tasks[1]).toMatchObject({ status: 'blocked', blockedBy: 'T1' });
});

test('a failed task blocks later phases even when tasks are independent', () => {
  const tasks = { T1: { phase: 0 }, T2: { phase: 0 }, T3: { phase: 1 } };
  const recording = new Recording(3, { tasks, settings: { independent: true } }).fail('T1');
  expect(statuses(recording)).toEqual(['failed', 'pending', 'blocked']);
});

test.each([
  ['blocked', 'in a chain', {}],
  ['pending', 'where the run keeps going', { settings: { keep_going: true } }],
  ['pending', 'in a spec folder', { format: 'specs' }],
])('the task behind a failed one is %s %s', (status, _, options) => {
  expect(statuses(new Recording(2, options).fail('T1'))).toEqual(['failed', status]);
});

test('in a chain, finished work is blocked only if it was built on the task that failed', () => {
  const recording = new Recording(4).begin('T1').finish('T1').fail('T2');
  for (const [task, need] of Object.entries({ T3: 'T2', T4: 'T3' }))
    recording.begin(task).finish(task).run.journal.state.records.get(task).work.needs.push(need);
  expect(statuses(recording)).toEqual(['queued', 'failed', 'blocked', 'blocked']);
});

test('a command takes the key where the id repeats or would mean something to a shell', () => {
  const tasks = { T1: { id: 'A' }, T2: { id: 'B' }, T3: { id: 'B' }, T4: { id: '$(reboot)' } };
  const recording = new Recording(4, { tasks }).fail('T1').fail('T3').fail('T4');
  expect(commands(recording).filter((command) => command.includes('retry'))).toEqual(
    ['A', 'T3', 'T4'].map((handle) => `ralph-temporal retry ${handle}`),
  );
});

test('a command names its run once a newer one would take it', () => {
  const older = new Recording(1).fail('T1');
  expect(commands(older)).toContain('ralph-temporal retry T1');
  new Recording(1, { project: older.project });
  expect(commands(older)).toContain(`ralph-temporal retry T1 --run ${older.run.id}`);
});

test('a machine that reports late does not put a task back to work', () => {
  const recording = new Recording(1, { manifest: { fleet: true } }).begin('T1');
  const [started] = recording.run.journal.entries.at(-1).events;
  recording.finish('T1').add({ ...started, job: '1-late' });
  expect(statusOf(recording.run)).toMatchObject({ lanes: [], tasks: [{ status: 'queued' }] });
});

test('lists each thing that needs a person', async () => {
  const recording = new Recording(4).fail('T1').fail('T2', { cause: 'too-large', message: 'Out of context.' });
  recording.begin('T3').finish('T3').about('T3', { type: 'asked', question: 'Which database?' });
  recording.begin('T4').finish('T4').land('T4', { unchecked: true });
  recording.add({ type: 'lagging', message: 'Run git merge to catch up.' }).end('incomplete');

  const { stdout } = await recording.project.cliHere(['status']);
  expect(stdout).toContain(`Its work is kept on ${recording.run.ref('T1')}`);
  expect(stdout).toContain('T2 (Task 2) is too large: split it');
  expect(stdout).toMatch(/Which database\?[^]*ralph-temporal steer "\.\.\." --task T3/);
  expect(stdout).toContain('Run git merge to catch up.');
  expect(stdout).toMatch(/T4 +unchecked/);
  expect(statusOf(recording.run).tasks[3]).toMatchObject({ status: 'done', unchecked: true });
});

test('lists runs by their latest state', async () => {
  const ended = new Recording(1).succeed('T1').end('complete').add({ type: 'notice', message: 'Late news.' });
  const { project } = ended;
  new Recording(2, { project }).end('stopped').add({ type: 'run-started', agent: 'claude', parallel: 1 });
  new Recording(1, { project, manifest: { root: '/elsewhere' } });

  expect(await listRuns(project.root)).toMatchObject([
    { state: 'interrupted', done: 0, total: 2 },
    { state: 'complete', done: 1, total: 1 },
  ]);
  expect((await project.cliHere(['runs'])).stdout).toMatch(new RegExp(`${ended.run.id} +complete +1/1`));
  expect(JSON.parse((await project.cliHere(['runs', '--all', '--json'])).stdout)).toHaveLength(3);
});
