// What Claude Code keeps outside the checkout, about the user and about the project.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { PlainObject } from '../../lib/is-object.js';
import type { Invocation, LaneFolders } from '../types.js';
import { flag, type Billing } from './adapter.js';
import {
  asObject,
  clearNote,
  findCheckoutFolder,
  findMainCheckout,
  readJsonSettings,
  settingsFolder,
  writeNote,
} from './checkout.js';
import { isBareOnPurpose } from './claude-bare.js';

/** Claude Code remembers a key by this many of its last characters. */
const KEY_ENDING = 20;

const claudeFolder = (): string => settingsFolder('CLAUDE_CONFIG_DIR', '.claude');
const readUserState = (): PlainObject =>
  readJsonSettings(join(settingsFolder('CLAUDE_CONFIG_DIR', ''), '.claude.json'));
const asNames = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);

export const claudeBilling: Billing = {
  keyVariable: 'ANTHROPIC_API_KEY',
  // A key for another server is that server's own, and the subscription's token must not be sent there in its place.
  hasSubscription: () =>
    !process.env.ANTHROPIC_BASE_URL &&
    // Bare mode can sign in with nothing but a key.
    !isBareOnPurpose() &&
    (Boolean(process.env.CLAUDE_CODE_OAUTH_TOKEN ?? readUserState().oauthAccount) ||
      'claudeAiOauth' in readJsonSettings(join(claudeFolder(), '.credentials.json'))),
  isKeyApproved: (key) =>
    asNames(asObject(readUserState().customApiKeyResponses).approved).includes(key.slice(-KEY_ENDING)),
};

/** The flags that give a lane the checkout's own MCP servers, the servers turned off there, and its memory. */
export function carryProjectOver(invocation: Invocation): string[] {
  const { lane, role } = invocation;
  if (!lane) return [];
  const projects = asObject(readUserState().projects);
  const main = findMainCheckout(lane.checkout);
  const entries = [main, lane.checkout, findCheckoutFolder(invocation)].map((path) => asObject(projects[path]));
  const namesUnder = (key: string): string[] => [...new Set(entries.flatMap((entry) => asNames(entry[key])))];

  const turnedOff = namesUnder('disabledMcpServers');
  const servers = entries
    .flatMap((entry) => Object.entries(asObject(entry.mcpServers)))
    .filter(([name]) => role === 'implement' && !turnedOff.includes(name));
  const rejected = namesUnder('disabledMcpjsonServers');
  const memory = copyMemory(main, lane);
  const settings = {
    ...(memory && { autoMemoryDirectory: memory }),
    ...(rejected.length && { disabledMcpjsonServers: rejected }),
    ...(turnedOff.length && { permissions: { deny: turnedOff.map((name) => `mcp__${name.replace(/[^\w-]/g, '_')}`) } }),
  };
  const mcpServers = Object.fromEntries(servers);
  return [
    ...(servers.length ? ['--mcp-config', writeNote(lane, 'claude-mcp.json', { mcpServers })] : []),
    ...flag('--settings', Object.keys(settings).length ? JSON.stringify(settings) : undefined),
  ];
}

/** A copy, so that what a failed attempt comes to believe stays out of the user's own sessions. */
function copyMemory(checkout: string, lane: LaneFolders): string | undefined {
  const settingsFiles = [join(claudeFolder(), 'settings.json'), join(lane.checkout, '.claude/settings.local.json')];
  if (settingsFiles.some((file) => readJsonSettings(file).autoMemoryDirectory)) return undefined;
  const memory = join(claudeFolder(), 'projects', checkout.replace(/[^a-zA-Z0-9]/g, '-'), 'memory');
  if (!existsSync(memory)) return undefined;
  const copy = clearNote(lane, 'claude-memory');
  cpSync(memory, copy, { recursive: true, dereference: true, filter: (path) => existsSync(path) });
  return copy;
}
