import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { writeFiles } from '../support/folders.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { CLAUDE_DONE, claudeResult, claudeSays, installClaude } from '../support/scripts.js';

const failure = (error: string, text: string, ...before: object[]) =>
  `${claudeSays(...before, { type: 'assistant', error, message: { model: '<synthetic>', content: [{ type: 'text', text }] } }, claudeResult(text, { is_error: true, total_cost_usd: 0 }))}\nexit 1`;

const limitFor = (seconds: number) =>
  failure('rate_limit', "You've hit your 5-hour limit", {
    type: 'rate_limit_event',
    rate_limit_info: { status: 'rejected', resetsAt: 'RESET' },
  }).replace('"RESET"', `$(($(date +%s) + ${seconds}))`);

const firstTime = (script: string) =>
  `if mkdir "$NOTES/met" 2>/dev/null; then\n${script}\nfi\n${HONEST}\n${CLAUDE_DONE}`;

test('a usage limit is waited out across a kill, holds every lane and spends no attempt', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  installClaude(project, `date +%s >> "$NOTES/times"\n${firstTime(limitFor(6))}`);
  const first = project.cli(['start', '--attempts', '1']);
  await until(async () => project.calls().length && (await project.status()).state === 'waiting');
  first.kill('SIGKILL');
  await first;
  expect((await project.cli(['resume', '--parallel', '2', '--independent'])).exitCode).toBe(0);
  const [met = 0, ...later] = project.note('times').trim().split('\n').map(Number);
  expect(Math.min(...later)).toBeGreaterThanOrEqual(met + 6);
  expect((await project.status()).tasks).toMatchObject([{ attempts: 1 }, { attempts: 1 }]);
});

test('the fallback works while the first agent is at its limit', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  installClaude(project, limitFor(3600));
  writeFiles(join(project.notes, 'bin'), { amp: `#!/bin/sh\n${HONEST}\n${CLAUDE_DONE}\n` });
  expect((await project.cli(['start', '--tool', 'claude', '--fallback', 'amp'])).exitCode).toBe(0);
  expect(project.calls()).toHaveLength(1);
});

test('a transient error is retried without spending an attempt', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  installClaude(project, firstTime(failure('server_error', 'API Error: 529')));
  expect((await project.cli(['start', '--attempts', '1'])).exitCode).toBe(0);
  expect(project.calls()).toEqual(['implement T1 1', 'implement T1 1']);
});

test('a bad key stops the run at once, resumable', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  installClaude(project, firstTime(failure('authentication_failed', 'Invalid API key')));
  const { exitCode, stdout } = await project.cli(['start', '--keep-going']);
  expect(stdout).toContain('ANTHROPIC_API_KEY');
  expect([exitCode, project.calls().length]).toEqual([1, 1]);
  expect((await project.cli(['resume'])).exitCode).toBe(0);
});

test('budgets and iterations hold across restarts until they are raised', async () => {
  const project = new Project({ 'prd.json': planOf(5) });
  installClaude(project, `${HONEST}\n${CLAUDE_DONE}`);
  const callsAfter = async (...args: string[]) => [(await project.cli(args)).exitCode, project.calls().length];
  expect(await callsAfter('start', '--budget', '0.5')).toEqual([1, 2]);
  expect(project.note('arguments')).toMatch(/--max-budget-usd 0.5\b[^]*--max-budget-usd 0.25\b/);
  expect(await callsAfter('start', '--budget', '0.5')).toEqual([1, 2]);
  expect(await callsAfter('resume', '--budget', '9', '--iterations', '3')).toEqual([1, 3]);
  expect(await callsAfter('start', '--token-budget', '400', '--unset', 'max-iterations')).toEqual([1, 4]);
});

test('lanes share a budget, and tokens with no cost count against it', async () => {
  const project = new Project({ 'prd.json': planOf(4) });
  const cutOff = claudeSays({ type: 'assistant', message: { id: 'm', content: [], usage: { input_tokens: 500_000 } } });
  installClaude(project, `until [ "$(wc -l < "$NOTES/calls")" -ge 2 ]; do sleep 0.05; done\n${cutOff}\nsleep 500`);
  const { exitCode, stdout } = await project.cli([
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

test('one harmless denial passes, and denied writes stop the run and name the command', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const denied = (tool_name: string, tool_input: object) =>
    claudeSays(
      claudeResult('<outcome>finished</outcome>', {
        permission_denials: [{ tool_name, tool_use_id: 'a', tool_input }],
      }),
    );
  installClaude(
    project,
    `if [ "$RALPH_TASK_ID" = T1 ]; then ${HONEST}\n${denied('WebFetch', { url: 'x' })}\nelse\n${denied('Write', { file_path: 'wanted.txt' })}\nfi`,
  );
  const { exitCode, stdout } = await project.cli(['start']);
  expect(stdout).toContain('wanted.txt');
  expect([exitCode, project.landed(), project.calls().length]).toEqual([1, ['T1'], 2]);
});
