import { renameSync } from 'node:fs';
import { afterEach, expect, test } from '@jest/globals';
import getPort from 'get-port';
import { Fleet } from '../support/fleet.js';
import { HONEST, planOf, until } from '../support/project.js';
import { agentThat, pauseAt } from '../support/scripts.js';

let fleet: Fleet;
afterEach(() => fleet.close());

test('workers finish a plan with their own agents after the laptop has closed, and another clone steers it', async () => {
  fleet = new Fleet({ 'prd.json': planOf(4, { T4: { dependsOn: ['T1', 'T2', 'T3'] } }) });
  const { laptop } = fleet;
  expect(
    (await laptop.cliHere(['start', '--fleet', '--detach', '--agent-cmd', 'echo yes > "$NOTES/sent"'])).exitCode,
  ).toBe(0);
  expect((await fleet.fromClone(['status'])).stdout).toMatch(/no worker/i);
  await fleet.fromClone(['steer', 'Use tabs']);

  const agent = agentThat({
    'T1:1': 'touch broken; echo "first words"',
    'T1:2': `cat "$(sed -n 's/^Its whole output: //p' "$NOTES/prompt-implement-T1-2")" > T1.txt; rm broken`,
  });
  const metrics = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  const check = ['--check', '! test -e broken || ! echo why it failed'];
  const workers = [fleet.worker('a', agent, [...check, '--metrics', metrics]), fleet.worker('b', agent, check)];
  const { exitCode, stdout } = await laptop.cliHere(['start', '--fleet']);
  expect(stdout).toContain('<promise>COMPLETE</promise>');
  expect(exitCode).toBe(0);

  expect(fleet.landed().sort()).toEqual(['T1', 'T2', 'T3', 'T4']);
  expect(laptop.read('T1.txt')).toContain('why it failed');
  expect(laptop.note('prompt-implement-T4-1')).toContain('Use tabs');
  expect(laptop.note('sent')).toBe('');
  expect(fleet.pushes().length).toBeLessThanOrEqual(4 * 4 + 8);
  expect((await fleet.fromClone(['logs', 'T1', '--attempt', '1'])).stdout).toContain('first words');
  expect((await fleet.fromClone(['report', '--md'])).stdout).toContain('T4');
  expect(await (await fetch(`http://${metrics}/metrics`)).text()).toContain('temporal_');
  for (const worker of workers) worker.kill('SIGTERM');
  expect((await Promise.all(workers)).map(({ exitCode }) => exitCode)).toEqual([0, 0]);
});

test("a lost machine's task moves to another, and its late work does not land", async () => {
  fleet = new Fleet({ 'prd.json': planOf(2) });
  const { laptop } = fleet;
  const lost = fleet.worker('a', `${pauseAt('work')}; echo stale > "$RALPH_TASK_ID.txt"`);
  const running = laptop.cliHere(['start', '--fleet', '--no-guess-order']);
  await until(() => laptop.note('at-work'));
  // Draining closes its shared polls, each of which would add a timeout to the wait. `test:netns` leaves them open.
  lost.kill('SIGTERM');
  await fleet.serving(fleet.worker('b', agentThat({ 'T2:1': `${HONEST}; echo yes > "$NOTES/go"; sleep 2` })));
  lost.kill('SIGSTOP');
  // An agent in a sandbox cannot signal the worker, so the test wakes it.
  await until(() => laptop.note('go'), 80_000);
  lost.kill('SIGCONT');
  expect((await running).exitCode).toBe(0);
  expect(fleet.landed()).toEqual(['T1', 'T2']);
  expect(laptop.read('T1.txt')).toBe('T1\n');
});

test('an attempt stays on its machine when the worker there is restarted, and stop works from afar', async () => {
  fleet = new Fleet({ 'prd.json': planOf(2) });
  const { laptop } = fleet;
  const agent = agentThat({ 'T1:1': `${pauseAt('work')}; ${HONEST}`, 'T2:1': 'echo yes > "$NOTES/second"; sleep 500' });
  const first = fleet.worker('a', agent);
  const running = laptop.cliHere(['start', '--fleet', '--parallel', '1']);
  await until(() => laptop.note('at-work'));
  first.kill('SIGKILL');
  await first;
  fleet.worker('a', agent);
  laptop.leaveNote('go');
  await until(() => laptop.note('second'));
  expect(laptop.calls()).toEqual(['implement T1 1', 'implement T2 1']);
  await fleet.fromClone(['stop']);
  expect((await running).exitCode).toBe(130);
  expect(fleet.landed()).toEqual(['T1']);
});

test("a run's rules hold through a second start and an outage, and its pushed checks bind", async () => {
  fleet = new Fleet({ 'prd.json': planOf(1), '.ralph.toml': 'checks = ["true"]\n' });
  const { laptop, origin } = fleet;
  await laptop.cliHere(['start', '--fleet', '--detach', '--approve-each']);
  await laptop.cliHere(['start', '--fleet', '--detach']);
  fleet.worker('a', `${pauseAt('work')}; ${HONEST}`);
  await until(() => laptop.note('at-work'));
  laptop.commit('Stricter', { '.ralph.toml': `checks = ['echo yes > "$NOTES/stricter"']\n` });
  laptop.git('push', '-q', 'origin', 'HEAD');

  await laptop.status();
  renameSync(origin, `${origin}.away`);
  laptop.leaveNote('go');
  expect((await laptop.status()).tasks[0].status).toBe('running');
  renameSync(`${origin}.away`, origin);

  await until(async () => laptop.note('stricter') && (await laptop.status()).state === 'waiting');
  await laptop.cliHere(['approve', 'T1']);
  await until(async () => (await laptop.status()).state === 'complete');
  expect((await laptop.cliHere(['start', '--fleet'])).exitCode).toBe(0);
  expect([laptop.landed(), laptop.calls().length]).toEqual([['T1'], 1]);
});

test('with no worker, stop ends the run and resume opens it; a budget that a worker cannot keep halts it', async () => {
  fleet = new Fleet({ 'prd.json': planOf(1) });
  const { laptop } = fleet;
  await laptop.cliHere(['start', '--fleet', '--detach', '--budget', '5']);
  await laptop.cliHere(['stop']);
  expect((await fleet.fromClone(['runs'])).stdout).toMatch(/stopped/i);
  fleet.worker('a', HONEST);
  expect(await laptop.cliHere(['resume'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('cannot be kept'),
  });
  expect(laptop.calls()).toEqual([]);
});
