import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { claudeLimitFor, claudeSays, installClaude, onlyFirstTime } from '../support/scripts.js';

test('a usage limit is waited out across a kill, holds every lane and spends no attempt', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  installClaude(project, `date +%s >> "$NOTES/times"\n${onlyFirstTime(claudeLimitFor(6))}`);
  const first = project.cli(['start', '--attempts', '1']);
  await until(async () => project.calls().length && (await project.status()).state === 'waiting');
  first.kill('SIGKILL');
  await first;
  expect((await project.cliHere(['resume', '--parallel', '2', '--independent'])).exitCode).toBe(0);
  const [met = 0, ...later] = project.note('times').trim().split('\n').map(Number);
  expect(Math.min(...later)).toBeGreaterThanOrEqual(met + 6);
  expect((await project.status()).tasks).toMatchObject([{ attempts: 1 }, { attempts: 1 }]);
});

test('lanes share a budget, and tokens with no cost count against it', async () => {
  const project = new Project({ 'prd.json': planOf(4) });
  const cutOff = claudeSays({ type: 'assistant', message: { id: 'm', content: [], usage: { input_tokens: 500_000 } } });
  installClaude(project, `until [ "$(wc -l < "$NOTES/calls")" -ge 2 ]; do sleep 0.05; done\n${cutOff}\nsleep 500`);
  const { exitCode, stdout } = await project.cliHere([
    'start',
    '--budget',
    '1',
    '--parallel',
    '2',
    '--independent',
    '--idle-timeout',
    '2s',
  ]);
  expect(stdout).toContain('The budget is spent');
  expect([exitCode, project.note('arguments').match(/(?<=--max-budget-usd )\S+/g)]).toEqual([1, ['0.5', '0.5']]);
});

test("a command that fails with its agent's limit message waits, and one that only mentions a limit does not", async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const limit = `echo "You've hit your session limit · resets 4pm (UTC)"`;
  const running = project.start(`${limit}; [ "$RALPH_TASK_ID" = T1 ] && ${HONEST}`);
  await until(async () => project.landed().length && (await project.status()).state === 'waiting');
  running.kill('SIGINT');
  await running;
  expect((await project.status()).tasks).toMatchObject([{ status: 'done' }, { attempts: 0 }]);
});
