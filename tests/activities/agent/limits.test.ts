// A provider's errors and limits, and the user's own.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { writeFiles } from '../../support/folders.js';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import {
  CLAUDE_DONE,
  claudeFails,
  claudeLimitFor,
  claudeResult,
  claudeSays,
  installClaude,
  onlyFirstTime,
} from '../../support/scripts.js';

const runInstalled = (project: Project, settings = {}) => runLoop(project, '', { agent_cmd: undefined, ...settings });

test('the fallback works while the first agent is at its limit', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  installClaude(project, claudeLimitFor(3600));
  writeFiles(join(project.notes, 'bin'), { amp: `#!/bin/sh\n${HONEST}\n${CLAUDE_DONE}\n` });
  expect((await runInstalled(project, { tool: 'claude', fallback: 'amp' })).ending.kind).toBe('complete');
  expect(project.calls()).toHaveLength(1);
});

test('a transient error is retried without spending an attempt', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  installClaude(project, onlyFirstTime(claudeFails('server_error', 'API Error: 529')));
  expect((await runInstalled(project, { attempts: 1 })).ending.kind).toBe('complete');
  expect(project.calls()).toEqual(['implement T1 1', 'implement T1 1']);
});

test('a bad key stops the run at once, resumable', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  installClaude(project, onlyFirstTime(claudeFails('authentication_failed', 'Invalid API key')));
  const { ending } = await runInstalled(project, { keep_going: true });
  expect(ending.message).toContain('ANTHROPIC_API_KEY');
  expect([ending.kind, project.calls().length]).toEqual(['halted', 1]);
  expect((await runInstalled(project)).ending.kind).toBe('complete');
});

test.each([
  ['budget', 0.5, 0.75],
  ['token_budget', 200, 300],
  ['max_iterations', 2, 3],
])('%s holds across restarts until it is raised', async (limit, first, raised) => {
  const project = new Project({ 'prd.json': planOf(4) });
  installClaude(project, `${HONEST}\n${CLAUDE_DONE}`);
  const callsWith = async (value: number) => [
    (await runInstalled(project, { [limit]: value })).ending.kind,
    project.calls().length,
  ];
  expect(await callsWith(first)).toEqual(['halted', 2]);
  expect(await callsWith(first)).toEqual(['halted', 2]);
  expect(await callsWith(raised)).toEqual(['halted', 3]);
});

test('a limit that is dropped holds no more', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  expect((await runLoop(project, HONEST, { max_iterations: 1 })).ending.kind).toBe('halted');
  expect((await runLoop(project, HONEST, { max_iterations: null })).ending.kind).toBe('complete');
});

test('each agent is told what is left of the budget', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  installClaude(project, `${HONEST}\n${CLAUDE_DONE}`);
  await runInstalled(project, { budget: 0.5 });
  expect(project.note('arguments')).toMatch(/--max-budget-usd 0.5\b[^]*--max-budget-usd 0.25\b/);
});

const denied = (tool_name: string, tool_input: object) =>
  claudeSays(
    claudeResult('<outcome>finished</outcome>', { permission_denials: [{ tool_name, tool_use_id: 'a', tool_input }] }),
  );

test('one harmless denial passes', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  installClaude(project, `${HONEST}\n${denied('WebFetch', { url: 'x' })}`);
  await runInstalled(project);
  expect([project.landed(), project.calls().length]).toEqual([['T1'], 1]);
});

test('a denied write stops the run, and is named', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  installClaude(project, denied('Write', { file_path: 'wanted.txt' }));
  const { ending } = await runInstalled(project);
  expect(ending).toMatchObject({ kind: 'halted', message: expect.stringContaining('wanted.txt') });
  expect([project.landed(), project.calls().length]).toEqual([[], 1]);
});
