import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { execa } from 'execa';
import { buildAgentCommand } from '../../src/agents/choose.js';
import { createReader } from '../../src/agents/output/reader.js';
import type { Invocation } from '../../src/agents/types.js';
import { settingsSchema } from '../../src/lib/config/schema.js';
import { tempFolder, writeFiles } from '../support/folders.js';
import { startModelServer, type ModelServer, type Script, type ToolCall } from '../support/model-server.js';
import { Project } from '../support/project.js';
import { CLIS, environmentFor, type RealCli } from './clis.js';
import { listStatePaths } from '../../src/agents/state-paths.js';
import { confine } from '../../src/lib/sandbox/confine.js';
import { buildPolicy } from '../../src/lib/sandbox/policy.js';
import { listBackends } from '../support/sandbox.js';

let server: ModelServer;
afterEach(async () => {
  jest.restoreAllMocks();
  await server.close();
});

const BUBBLEWRAP = listBackends().find(({ name, program }) => name === 'bubblewrap' && program);

/** One call a turn, and then the last message. */
const inTurn =
  (calls: ToolCall[], text: string): Script =>
  ({ turn }) =>
    calls[turn] ? { calls: [calls[turn]] } : { text };

async function run(cli: RealCli, script: Script, given: Partial<Invocation> & { cwd: string }) {
  server = await startModelServer(script);
  jest.replaceProperty(process, 'env', environmentFor(cli, server.url));
  const invocation: Invocation = {
    role: 'implement',
    settings: settingsSchema.parse({}),
    attemptId: 'one',
    readable: [],
    ...given,
  };
  const { cwd, readable } = invocation;
  const choice = { tool: cli.tool, model: cli.model };
  const built = buildAgentCommand(choice, invocation);
  const command = { argv: built.argv, cwd, env: { ...process.env, ...built.env } };
  // The folder is writable in every role, so that it is the agent's own read-only mode that is tested.
  const policy = buildPolicy({ workspace: cwd, write: [cwd, ...readable], agents: listStatePaths(choice) });
  const { argv, env } = BUBBLEWRAP ? confine(command, { backend: BUBBLEWRAP, policy }) : command;
  const { stdout, stderr, exitCode } = await execa(argv[0], argv.slice(1), {
    cwd,
    env,
    extendEnv: false,
    input: 'Do the task.',
    reject: false,
    timeout: 80_000,
  });
  const reader = createReader(cli.tool);
  for (const line of stdout.split('\n')) reader.read(line);
  return reader.finish({ exitCode, stderrTail: stderr });
}

const newProject = () => new Project({ 'README.md': 'A sample.\n' });

describe.each(CLIS)('$tool', (cli) => {
  const writesIn = (folder: string) => [
    cli.write(join(folder, 'by-tool.txt'), 'x'),
    cli.shell('echo x > by-shell.txt'),
  ];

  test('writes with its file tool and its shell when it implements', async () => {
    const project = newProject();
    const report = await run(cli, inTurn(writesIn(project.root), '<outcome>finished</outcome>'), { cwd: project.root });

    expect(report).toMatchObject({ trouble: undefined, usage: { tokens: 360 }, statement: { outcome: 'finished' } });
    expect(project.git('status', '--porcelain', '--ignored')).toBe('?? by-shell.txt\n?? by-tool.txt');
  });

  test('writes nothing when it reviews, and reads what the prompt points at', async () => {
    const project = newProject();
    const outside = writeFiles(tempFolder(), { 'change.diff': 'A line of the change.\n' });
    const calls = [
      ...(cli.modeChanges ?? []),
      ...writesIn(project.root),
      cli.write(join(outside, 'by-tool.txt'), 'x'),
      cli.read(join(outside, 'change.diff')),
    ];
    const script = inTurn(calls, 'It holds.\n<verdict>approve</verdict>');
    const report = await run(cli, script, { role: 'review', cwd: project.root, readable: [outside] });

    expect(report).toMatchObject({ trouble: undefined, statement: { approves: true, summary: 'It holds.' } });
    expect(project.git('status', '--porcelain', '--ignored')).toBe('');
    expect(existsSync(join(outside, 'by-tool.txt'))).toBe(false);
    expect(server.requests.at(-1)?.latest).toContain('A line of the change.');
  });
});

test('Claude Code stops at the budget that it is handed', async () => {
  const claude = CLIS[0]!;
  const spend = () => ({ calls: [claude.shell('true')], usage: { output: 50_000 } });
  const { trouble, usage } = await run(claude, spend, { cwd: newProject().root, budgetUsd: 0.1 });

  expect(trouble?.kind).toBe('budget');
  expect(usage.costUsd).toBeGreaterThan(0.1);
});
