// The agents that speak the Agent Client Protocol. Our client, in ../acp, stands between them and the supervisor.
import { join } from 'node:path';
import { packageFile } from '../../lib/files.js';
import type { ClientEvent, ClientOptions } from '../acp/types.js';
import { failed } from '../output/classify-error.js';
import type { AgentEvent, Invocation } from '../types.js';
import { flag, fromNpm, toParser, type Adapter, type Command, type Parser } from './adapter.js';
import { findCheckoutFolder, isInside, readJsonSettings, settingsFolder } from './checkout.js';

function throughClient(argv: ClientOptions['argv'], { role, model }: Pick<Invocation, 'role' | 'model'>): Command {
  const options: ClientOptions = { argv, isReadOnly: role !== 'implement', model };
  return {
    argv: [process.execPath, packageFile('dist', 'agents', 'acp', 'main.js'), JSON.stringify(options)],
    env: {},
  };
}

const createAcpParser = (signIn: string): Parser =>
  toParser((event: ClientEvent): AgentEvent[] => {
    if (event.type === 'progress') return [];
    return [event.type === 'error' ? failed(event, signIn) : event];
  });

/** The protocol lets an agent report its cost, but few do, so none can be held to a budget. */
const acpAdapter = (parts: Omit<Adapter, 'reportsCost' | 'createParser'>): Adapter => ({
  ...parts,
  reportsCost: false,
  createParser: () => createAcpParser(parts.signIn),
});

/** An agent that needs nothing but `PROGRAM acp`. */
const plainAgent = (program: string, site: string, signIn: string): Adapter =>
  acpAdapter({
    program: { name: program, howToInstall: `from ${site}` },
    signIn,
    command: (invocation) => throughClient([program, 'acp'], invocation),
  });

export const cursor = plainAgent(
  'cursor-agent',
  'https://cursor.com/cli',
  'Run "cursor-agent login", or set CURSOR_API_KEY.',
);
export const goose = plainAgent('goose', 'https://github.com/block/goose', 'Run "goose configure".');
export const kiro = plainAgent('kiro-cli', 'https://kiro.dev/cli', 'Run "kiro-cli login".');

function copilotTrustsCheckout(invocation: Invocation): boolean {
  const folder = findCheckoutFolder(invocation);
  const { trustedFolders } = readJsonSettings(join(settingsFolder('COPILOT_HOME', '.copilot'), 'config.json'));
  return Array.isArray(trustedFolders) && trustedFolders.some((trusted) => isInside(String(trusted), folder));
}

export const copilot = acpAdapter({
  program: fromNpm('copilot', '@github/copilot'),
  signIn: 'Run "copilot login", or set COPILOT_GITHUB_TOKEN.',
  command(invocation) {
    const { role, model, readable } = invocation;
    const args = [
      ...['--acp', '--no-ask-user'],
      ...(role === 'implement' ? [] : ['--available-tools=view,grep,glob']),
      ...flag('--model', model),
      ...readable.flatMap((folder) => ['--add-dir', folder]),
    ];
    // Besides allowing every tool, this very value trusts the folder, which loads its MCP servers, skills and hooks.
    const trust = role === 'implement' && copilotTrustsCheckout(invocation) ? { COPILOT_ALLOW_ALL: 'true' } : {};
    return { ...throughClient(['copilot', ...args], { role }), env: trust };
  },
});

/** Any other such agent, started by the user's `acp_cmd`. */
export const acp = acpAdapter({
  signIn: 'Start the agent yourself, and sign in there.',
  whyUnusable: (settings) =>
    settings.acp_cmd
      ? undefined
      : 'The tool "acp" needs the command that starts the agent, as in --acp-cmd "cline --acp".',
  command: (invocation) => throughClient(['sh', '-c', invocation.settings.acp_cmd ?? ''], invocation),
});
