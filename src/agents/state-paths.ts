// What each agent CLI must write, what it must not, and what it signs in with.
import { join } from 'node:path';
import { cloudCredentials, githubCredentials } from '../lib/sandbox/credentials.js';
import { inHome, isInstalled, listMatching, within, xdg } from '../lib/sandbox/known-paths.js';
import type { ToolPaths } from '../lib/sandbox/types.js';
import { readIfThere } from '../lib/files.js';
import { settingsFolder } from './adapters/checkout.js';
import type { AgentChoice } from './types.js';

type Cloud = keyof ReturnType<typeof cloudCredentials>;

interface AgentPaths extends Omit<ToolPaths, 'isUsed'> {
  /** Where it differs from the tool's name. */
  program?: string;
  /** Where the user may have added to its settings. */
  userFolder?: string;
  /** Files that name its provider. */
  providerFiles?: string[];
}

/** How a variable, a model's name or a settings file shows that the model is served by a cloud. */
const CLOUD_SIGNS: Record<Cloud, RegExp> = {
  aws: /bedrock|sagemaker|USE_ANTHROPIC_AWS|USE_MANTLE/i,
  google: /vertex|compute-default-credentials/i,
  azure: /USE_FOUNDRY|azure[-_]openai|\bazure\b/i,
};
const PROVIDER_VARIABLE = /^(CLAUDE_CODE_USE_|GOOGLE_GENAI_USE_|GOOSE_PROVIDER|OPENCODE_CONFIG_CONTENT)/;

/** Instructions, scripts, servers and commands that a user may have added to the folder of any agent. */
const ADDED_SETTINGS =
  /\.(md|sh|py|[cm]?js|ts|jsonc|toml)$|^(\.env|mcp(-config)?\.json|models\.json|agents?|commands?|hooks|prompts|rules|scripts|local)$/;

/** An agent that keeps its state and its settings in one folder. The first of the settings names its provider. */
function inOneFolder(folder: string, ...names: string[]): AgentPaths {
  const settings = within(folder, ...names);
  return { state: [folder], userFolder: folder, settings, providerFiles: settings.slice(0, 1) };
}

const inXdgFolders = (name: string): string[] => [xdg('DATA', name), xdg('STATE', name)];

const listAgentPaths = (): Record<string, AgentPaths> => ({
  claude: inOneFolder(
    settingsFolder('CLAUDE_CONFIG_DIR', '.claude'),
    ...['settings.json', 'CLAUDE.md', 'hooks/', 'plugins/', 'agents/', 'commands/', 'skills/'],
  ),
  codex: inOneFolder(settingsFolder('CODEX_HOME', '.codex'), 'config.toml', 'hooks.json', 'AGENTS.md', 'rules/'),
  pi: inOneFolder(settingsFolder('PI_CODING_AGENT_DIR', '.pi/agent'), 'settings.json', 'extensions/', 'skills/'),
  gemini: inOneFolder(
    join(settingsFolder('GEMINI_CLI_HOME', ''), '.gemini'),
    ...['settings.json', 'extensions/', 'commands/', 'policies/'],
  ),
  qwen: inOneFolder(settingsFolder('QWEN_HOME', '.qwen'), 'settings.json', 'extensions/', 'commands/'),
  opencode: {
    ...inOneFolder(xdg('CONFIG', 'opencode'), 'opencode.json', 'plugin/', 'plugins/', 'tools/'),
    state: [xdg('CONFIG', 'opencode'), ...inXdgFolders('opencode')],
  },
  amp: { state: inXdgFolders('amp') },
  goose: { state: inXdgFolders('goose'), providerFiles: [xdg('CONFIG', 'goose', 'config.yaml')] },
  copilot: {
    ...inOneFolder(settingsFolder('COPILOT_HOME', '.copilot'), 'settings.json', 'hooks/', 'extensions/'),
    credentials: [githubCredentials()],
  },
  cursor: {
    ...inOneFolder(inHome('.cursor'), 'hooks.json', 'mcp.json'),
    state: [inHome('.cursor'), xdg('CONFIG', 'cursor')],
    program: 'cursor-agent',
  },
  kiro: {
    ...inOneFolder(inHome('.kiro'), 'settings/', 'agents/', 'hooks/'),
    state: [
      inHome('.kiro'),
      process.platform === 'darwin' ? inHome('Library/Application Support/kiro-cli') : xdg('DATA', 'kiro-cli'),
    ],
    credentials: [inHome('.aws/sso/cache')],
    program: 'kiro-cli',
  },
});

/** The paths of the chosen agent. A command, `acp_cmd` too, may start any agent, so it gets those of all. */
export function listStatePaths(choice: AgentChoice): ToolPaths[] {
  const command = 'command' in choice ? choice.command : choice.tool === 'acp' ? 'acp' : undefined;
  const agents = Object.entries(listAgentPaths()).filter(([tool]) => command ?? tool === choice.tool);
  const providerVariables = listProviderVariables();
  return agents.map(([tool, { program = tool, providerFiles = [], credentials = [], userFolder, ...paths }]) => {
    const isNamed = command === undefined || new RegExp(`\\b${program}\\b`).test(command);
    const isUsed = (): boolean => isNamed || isInstalled(program);
    const model = 'command' in choice ? choice.command : choice.model;
    return {
      ...paths,
      isUsed,
      settings: [...(paths.settings ?? []), ...(userFolder ? listMatching(userFolder, ADDED_SETTINGS) : [])],
      credentials: [...(isNamed ? credentials : []), ...cloudSignIns([model, ...providerVariables], providerFiles)],
    };
  });
}

/** The names and values of those that are switched on. */
const listProviderVariables = (): string[] =>
  Object.keys(process.env)
    .filter((name) => PROVIDER_VARIABLE.test(name) && !/^(|0|false)$/i.test(process.env[name] ?? ''))
    .map((name) => `${name} ${process.env[name]}`);

function cloudSignIns(hints: (string | undefined)[], providerFiles: string[]): string[] {
  const evidence = [...hints, ...providerFiles.map(readIfThere)].join('\n');
  return Object.entries(cloudCredentials()).flatMap(([cloud, paths]) =>
    CLOUD_SIGNS[cloud as Cloud].test(evidence) ? paths : [],
  );
}
