import { readFileSync } from 'node:fs';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { assertUsable, chooseAgent, buildAgentCommand } from '../../src/agents/choose.js';
import { readSettingFlags } from '../../src/cli/flags.js';
import { settingsSchema } from '../../src/lib/config/schema.js';
import { withFlags } from '../../src/lib/config/settings.js';
import { UsageError } from '../../src/lib/errors.js';
import { tempFolder, writeFiles } from '../support/folders.js';

const settings = (raw = {}) => settingsSchema.parse(raw);

function install(tools: string[], env = {}) {
  const PATH = writeFiles(tempFolder(), Object.fromEntries(tools.map((tool) => [tool, '#!/bin/sh\n'])));
  jest.replaceProperty(process, 'env', { PATH, ...env });
}

afterEach(() => {
  jest.restoreAllMocks();
});

describe('the choice', () => {
  test('is the command, else the named tool, else the first installed', () => {
    install(['gemini', 'codex']);

    expect(chooseAgent(settings({ agent_cmd: './mine' }))).toEqual({ tool: 'command', command: './mine' });
    expect(chooseAgent(settings({ tool: 'pi', model: 'm' }))).toEqual({ tool: 'pi', model: 'm' });
    expect(chooseAgent(settings())).toEqual({ tool: 'codex' });
  });

  test('is the ACP command of the flags, whatever tool the settings name', () => {
    const chosen = withFlags({ tool: 'claude', model: 'opus' }, readSettingFlags({ acpCmd: 'cline --acp' }));

    expect([chooseAgent(chosen), chosen.acp_cmd]).toEqual([{ tool: 'acp' }, 'cline --acp']);
  });

  test('is never the built-in agent unasked', () => {
    install(['builtin']);

    expect(() => chooseAgent(settings())).toThrow(UsageError);
    expect(() => chooseAgent(settings())).toThrow(/No coding agent is installed.*--agent-cmd/);
  });
});

describe('refused before anything is spent:', () => {
  test('a tool that is not installed', () => {
    install([]);

    expect(() => assertUsable({ tool: 'codex' }, settings())).toThrow('npm install -g @openai/codex');
  });

  test('a budget with an agent that reports no cost', () => {
    install(['codex', 'pi']);
    const budget = settings({ budget: 5 });

    expect(() => assertUsable({ tool: 'codex' }, budget)).toThrow(/codex reports no cost.* --token-budget /);
    expect(() => assertUsable({ tool: 'command', command: 'true' }, budget)).toThrow('--budget cannot be kept');
    expect(() => assertUsable({ tool: 'pi' }, budget)).not.toThrow();
  });

  test('Claude Code as root, unless the user has declared a sandbox', () => {
    jest.spyOn(process, 'getuid').mockReturnValue(0);
    install(['claude']);
    expect(() => assertUsable({ tool: 'claude' }, settings())).toThrow('as root');

    install(['claude'], { IS_SANDBOX: '1' });
    expect(() => assertUsable({ tool: 'claude' }, settings())).not.toThrow();
  });
});

describe('the command', () => {
  const invocation = { role: 'implement' as const, settings: settings(), cwd: '/lane', attemptId: 'a1', readable: [] };

  test('of the user is run by sh, in the lane', () => {
    expect(buildAgentCommand({ tool: 'command', command: 'a | b' }, invocation)).toEqual({
      argv: ['sh', '-c', 'a | b'],
      env: { PWD: '/lane' },
    });
  });

  test('hands Claude Code the model and what is left of the budget', () => {
    const { argv } = buildAgentCommand({ tool: 'claude', model: 'opus' }, { ...invocation, budgetUsd: 1.5 });

    expect(argv.join(' ')).toContain('--model opus --max-budget-usd 1.5');
  });

  test.each(['plan', 'review'] as const)("takes Amp's writing tools away for the role %s", (role) => {
    const { argv } = buildAgentCommand({ tool: 'amp' }, { ...invocation, role });

    expect(argv).toEqual(['amp', '--settings-file', expect.any(String), '--stream-json', '-x']);
    expect(JSON.parse(readFileSync(argv[2]!, 'utf8'))['amp.tools.enable']).toEqual(['Read', 'Grep', 'glob']);
  });
});
