// What the adapters carry from the user's checkout to a lane. tests/real-agents shows that the agents take it.
import { readFileSync, statSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { describeBilling } from '../../src/agents/billing.js';
import { buildAgentCommand } from '../../src/agents/choose.js';
import { listStatePaths } from '../../src/agents/state-paths.js';
import type { Role } from '../../src/agents/types.js';
import { settingsSchema, type Tool } from '../../src/lib/config/schema.js';
import { tempFolder, writeFiles, type Files } from '../support/folders.js';

afterEach(() => void jest.restoreAllMocks());

function commandOf(tool: Tool, home: Files, { role = 'implement' as Role, env = {}, raw = {}, lane = {} } = {}) {
  jest.replaceProperty(process, 'env', { HOME: writeFiles(tempFolder(), home), ...env });
  const settings = settingsSchema.parse(raw);
  const folders = { root: '/lanes/1', checkout: '/code/app', notes: tempFolder(), ...lane };
  const invocation = { role, settings, cwd: '/lanes/1/web', attemptId: 'a', readable: [], lane: folders };
  const command = buildAgentCommand({ tool }, invocation);
  const after = (name: string) =>
    command.argv.includes(name) ? command.argv[command.argv.indexOf(name) + 1] : undefined;
  return { ...command, after, notice: describeBilling({ tool }, settings) };
}

describe('Claude Code', () => {
  const db = { command: 'db-server', env: { PASSWORD: 'hunter2' } };
  const app = { mcpServers: { db, old: db }, disabledMcpServers: ['old'], disabledMcpjsonServers: ['theirs'] };
  const home = { '.claude.json': { projects: { '/code/app': app, '/code/other': { mcpServers: { other: db } } } } };

  test("gets the checkout's own MCP servers in a private file, without those that are turned off", () => {
    const { after, argv } = commandOf('claude', home);
    expect(JSON.parse(readFileSync(after('--mcp-config')!, 'utf8'))).toEqual({ mcpServers: { db } });
    expect([statSync(after('--mcp-config')!).mode & 0o777, argv.join().includes('hunter2')]).toEqual([0o600, false]);
    expect(JSON.parse(after('--settings')!)).toEqual({
      disabledMcpjsonServers: ['theirs'],
      permissions: { deny: ['mcp__old'] },
    });
  });

  test('gets none as a reviewer', () => {
    expect(commandOf('claude', home, { role: 'review' }).after('--mcp-config')).toBeUndefined();
  });

  test('gets those of the repository that a linked worktree belongs to', () => {
    const checkout = writeFiles(tempFolder(), { '.git': 'gitdir: /code/app/.git/worktrees/fix\n' });
    expect(commandOf('claude', home, { lane: { checkout } }).after('--mcp-config')).toBeDefined();
  });

  test('a link that an agent left in place of that file is not written through', () => {
    const notes = writeFiles(tempFolder(), { precious: 'Mine' });
    symlinkSync(join(notes, 'precious'), join(notes, 'claude-mcp.json'));
    commandOf('claude', home, { lane: { notes } });
    expect(readFileSync(join(notes, 'precious'), 'utf8')).toBe('Mine');
  });
});

test.each([
  ['[projects."/code/app"]\ntrust_level = "trusted"', 'projects={"/lanes/1"={trust_level="trusted"}}'],
  ['[projects."/code/app"]\ntrust_level = "untrusted"', 'projects={"/lanes/1"={trust_level="untrusted"}}'],
  ['[projects."/code/other"]\ntrust_level = "trusted"', undefined],
  ['not TOML', undefined],
])('Codex with %j is told %s', (toml, told) => {
  expect(commandOf('codex', { '.codex/config.toml': toml }).after('-c')).toBe(told);
});

test.each([
  [{ '/code': true }, ['--approve']],
  [{ '/code': true, '/code/app/web': false }, ['--no-approve']],
  [{ '/code': true, '/code/app': null }, ['--approve']],
  [{ '/code/ap': true }, []],
])('Pi with %j gets %j', (trust, flags) => {
  expect(commandOf('pi', { '.pi/agent/trust.json': trust }).argv.filter((word) => word.endsWith('approve'))).toEqual(
    flags,
  );
});

test.each([
  ['/code', 'implement', 'true'],
  ['/code', 'review', undefined],
  ['/elsewhere', 'implement', undefined],
] as const)('Copilot that trusts %s, to %s, has COPILOT_ALLOW_ALL=%s', (folder, role, value) => {
  const home = { '.copilot/config.json': `// Managed.\n{"trustedFolders": ["${folder}"]}` };
  expect(commandOf('copilot', home, { role }).env.COPILOT_ALLOW_ALL).toBe(value);
});

test('Qwen Code trusts the lane if it trusts a folder above the checkout', () => {
  const { env } = commandOf('qwen', { '.qwen/trustedFolders.json': { '/code/other': 'TRUST_PARENT' } });
  expect(readFileSync(env.QWEN_CODE_TRUSTED_FOLDERS_PATH!, 'utf8')).toBe('{"/lanes/1":"TRUST_FOLDER"}');
});

describe('an exported key', () => {
  const key = 'dummy-key-0123456789-0123456789';
  const signedIn = { '.claude.json': { oauthAccount: {} } };
  const approved = { '.claude.json': { oauthAccount: {}, customApiKeyResponses: { approved: [key.slice(-20)] } } };

  test.each([
    ['is withheld from a subscriber', signedIn, {}, {}, true, '--billing api-key'],
    ['is used when the user says so', signedIn, { billing: 'api-key' }, {}, false, 'in place of your subscription'],
    ['is used when the user told Claude Code so', approved, {}, {}, false, '--billing subscription'],
    ['is withheld when the user says so', approved, { billing: 'subscription' }, {}, true, 'uses your subscription'],
    ['is used where there is no subscription', {}, {}, {}, false, 'billed per token to ANTHROPIC_API_KEY.'],
    ['is used in bare mode', signedIn, {}, { CLAUDE_CODE_SIMPLE: '1' }, false, 'billed per token'],
    ['is withheld with bare mode off', signedIn, {}, { CLAUDE_CODE_SIMPLE: '0' }, true, 'uses your subscription'],
    [
      'is used for another server',
      signedIn,
      {},
      { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' },
      false,
      'billed per token',
    ],
  ])('%s', (_, home, raw, more, isWithheld, words) => {
    const { env, notice } = commandOf('claude', home, { raw, env: { ANTHROPIC_API_KEY: key, ...more } });
    expect({ ANTHROPIC_API_KEY: key, ...env }.ANTHROPIC_API_KEY).toBe(isWithheld ? undefined : key);
    expect(notice).toContain(words);
  });

  test("is withheld from Codex's subscriber too", () => {
    const { env } = commandOf('codex', { '.codex/auth.json': { tokens: {} } }, { env: { CODEX_API_KEY: key } });
    expect(env).toHaveProperty('CODEX_API_KEY', undefined);
  });

  test('is not spoken of when there is none', () => {
    expect(commandOf('claude', signedIn).notice).toBeUndefined();
  });
});

test.each([
  ['qwen', 'QWEN_HOME', '/data/qwen'],
  ['codex', 'CODEX_HOME', '../codex'],
] as const)('the sandbox opens the folder of %s that %s names', (tool, variable, folder) => {
  jest.replaceProperty(process, 'env', { HOME: tempFolder(), [variable]: folder });
  expect(listStatePaths({ tool }).flatMap(({ state }) => state)).toEqual([resolve(folder)]);
});
