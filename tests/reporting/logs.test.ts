import { expect, test } from '@jest/globals';
import { until } from '../support/project.js';
import { Recording } from './recording.js';

function twoAttempts() {
  const recording = new Recording(3).begin('T1', 'first try\n').finish('T1').check('T1', 'failed', 'expected 2\n');
  return recording.succeed('T1').succeed('T2').project;
}

test("shows any attempt's agent and check output", async () => {
  const project = twoAttempts();
  expect((await project.cliHere(['logs', 'T1', '--attempt', '1'])).stdout).toBe(
    '── T1, attempt 1, agent (claude)\nfirst try\n\n── T1, attempt 1, check (npm test): failed\nexpected 2',
  );
  expect((await project.cliHere(['logs', 'T1'])).stdout).toMatch(/first try[^]*attempt 2[^]*working on T1\n[^]*ok$/);
  expect((await project.cliHere(['logs'])).stdout).toMatch(/working on T1[^]*working on T2/);
});

test.each([
  ['T9', 2, 'The run has no task "T9"'],
  ['T1 --attempt 3', 2, 'T1 has no attempt 3: it has had 2 attempts.'],
  ['T1 --attempt 0', 2, 'Attempts are numbered from 1.'],
  ['--run nope', 2, 'There is no run "nope"'],
  ['T3', 0, 'No agent has worked on T3 yet.'],
])('logs %s says what is wrong', async (line, exitCode, message) => {
  const result = await twoAttempts().cliHere(['logs', ...line.split(' ')]);
  expect(result).toMatchObject({ exitCode, stdout: '', stderr: expect.stringContaining(message) });
});

test('shows the end of a huge log, and where the rest is', async () => {
  const { project, run } = new Recording(1).begin('T1', `${'a line\n'.repeat(1_000_000)}the end\n`);
  const { stdout, stderr } = await project.cliHere(['logs', 'T1']);
  expect(stdout.length).toBeLessThan(1_100_000);
  expect(stdout.endsWith('a line\nthe end')).toBe(true);
  expect(stderr).toBe(`… 6 MB left out here. The whole log is ${run.path('logs/T1-1.agent.log')}`);
});

test('follows a task through its checks, and ends when it lands', async () => {
  const recording = new Recording(2).begin('T1', 'one\n');
  const unlock = recording.live();
  const following = recording.project.cli(['logs', 'T1', '--follow']);
  let seen = '';
  following.stdout.on('data', (data) => (seen += data));
  await until(() => seen.includes('one'));
  recording.say('T1', 'two\n').finish('T1').check('T1', 'passed', 'three\n').land('T1').begin('T2', 'other\n');

  const { stdout } = await following;
  unlock();
  expect(stdout.split('\n').filter((line) => /^\w/.test(line))).toEqual(['one', 'two', 'three']);
});
