// `start --tool builtin`.
import { expect, test } from '@jest/globals';
import type { ModelRequest, Reply } from '../../support/model-server.js';
import { planOf, until } from '../../support/project.js';
import { projectWithModel } from './cli.js';
import { call, done } from './script.js';
import { printPid } from '../../support/processes.js';

const START = ['start', '--tool', 'builtin'];
const taskOf = ({ text }: ModelRequest) => /^Task (T\d)/m.exec(text)![1]!;
const write = (path: string, content = '') => call('write_file', { path, content });

test('a plan is finished, with a fresh context for each attempt and a review that only reads', async () => {
  const { project, requests } = await projectWithModel(
    (request): Reply => {
      if (!request.tools.includes('write_file')) {
        const diff = /The whole change is in (.*)/.exec(request.text)![1];
        return request.turn
          ? call('declare_done', { summary: 'Right.', approves: true })
          : call('read_file', { path: diff });
      }
      const task = taskOf(request);
      const finish = call('declare_done', { summary: `Did ${task}.`, learnings: [`${task} was easy`] });
      return (task === 'T1' ? [finish, write('T1.txt'), finish] : [write('T2.txt'), finish])[request.turn]!;
    },
    { 'prd.json': planOf(2) },
  );
  const { exitCode, all } = await project.cliHere([...START, '--check', 'cat T1.txt', '--review', 'result']);
  expect({ exitCode, all }).toMatchObject({ exitCode: 0 });
  expect(project.landed()).toEqual(['T1', 'T2']);
  expect(project.read('progress.txt')).toMatch(/Did T1\.[^]*T1 was easy/);
  expect(requests.map(({ turn }) => turn)).toEqual([0, 1, 2, 0, 1, 0, 1, 0, 1]);
  expect(requests[1]!.latest).toContain('a check failed');
  expect(requests[4]!.latest).toContain('diff --git a/T1.txt');
  expect((await project.status()).costUsd).toBeGreaterThan(0);
  expect((await project.cliHere(['sessions', 'list'])).stdout).toBe('There are no sessions.');
});

test('a killed agent goes on at its tool call, and a question waits for steer', async () => {
  // A command's parent is its supervisor, whose parent is the agent.
  const hold = call('run_command', { command: `${printPid('$(ps -o ppid= -p $PPID)')} >> "$NOTES/agent"; sleep 600` });
  const { project, requests } = await projectWithModel(
    [{ calls: [...write('a.txt').calls, ...hold.calls] }, call('ask_user', { question: 'Which colour?' }), done()],
    { 'prd.json': planOf(1) },
  );
  const running = project.cliHere(START);
  const agent = await until(() => project.note('agent'));
  process.kill(Number(agent), 'SIGKILL');
  expect(await running).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('Which colour?') });
  expect([requests.length, project.note('agent')]).toEqual([2, agent]);
  expect(requests[1]!.latest).toMatch(/a.txt was created[^]*cut off/);

  await project.cliHere(['steer', 'Make it blue']);
  expect(await project.cliHere(['resume'])).toMatchObject({ exitCode: 0 });
  expect([project.landed(), project.has('a.txt')]).toEqual([['T1'], true]);
  expect([requests[2]!.turn, requests[2]!.text]).toEqual([0, expect.stringContaining('Make it blue')]);
});

test('a found check that was red before the first attempt does not hold up declare_done', async () => {
  const { project, requests } = await projectWithModel(
    ({ turn }) => [write('a.txt'), done()][turn] ?? call('declare_failed', { reason: 'Lint is red.' }),
    { 'prd.json': planOf(1), 'package.json': JSON.stringify({ scripts: { lint: 'exit 1', test: 'true' } }) },
  );
  const { exitCode, all } = await project.cliHere([...START, '--allow-red']);
  expect({ exitCode, all }).toMatchObject({ exitCode: 0 });
  expect([project.landed(), requests.length]).toEqual([['T1'], 2]);
});
