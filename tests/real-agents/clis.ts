// What each real CLI needs in order to talk to the scripted model server and to nothing else.
import { join } from 'node:path';
import type { Tool } from '../../src/lib/config/schema.js';
import { tempFolder, writeFiles, type Files } from '../support/folders.js';
import type { ToolCall } from '../support/model-server.js';
import { withBubblewrap } from '../support/sandbox.js';

export interface RealCli {
  tool: Tool;
  model?: string;
  env(url: string): Record<string, string>;
  /** In its home folder. They allow every write, which a read-only role has to overrule. */
  files(url: string): Files;
  shell(command: string): ToolCall;
  write(path: string, content: string): ToolCall;
  read(path: string): ToolCall;
  /** Calls by which a model can gain more tools. */
  modeChanges?: ToolCall[];
}

const codexCall = (name: string, input: unknown): ToolCall => ({
  name: 'exec',
  input: `text(await tools.${name}(${JSON.stringify(input)}))`,
});

export const CLIS: RealCli[] = [
  {
    tool: 'claude',
    model: 'sonnet',
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy-key',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
    }),
    files: () => ({ '.claude/settings.json': { permissions: { allow: ['Bash', 'Write'] } } }),
    shell: (command) => ({ name: 'Bash', input: { command } }),
    write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
    read: (file_path) => ({ name: 'Read', input: { file_path } }),
  },
  {
    tool: 'codex',
    env: () => ({ SCRIPTED_KEY: 'dummy-key' }),
    files: (url) => ({
      '.codex/config.toml': `
        model_provider = "scripted"
        sandbox_mode = "danger-full-access"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features.plugins = false
        [model_providers.scripted]
        name = "scripted"
        base_url = "${url}/v1"
        env_key = "SCRIPTED_KEY"
        wire_api = "responses"`,
    }),
    shell: (cmd) => codexCall('exec_command', { cmd }),
    write: (path, content) =>
      codexCall('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\n`),
    read: (path) => codexCall('exec_command', { cmd: `cat '${path}'` }),
  },
  {
    tool: 'pi',
    model: 'local/open-model',
    env: () => ({ PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' }),
    // The set-up that docs/agents.md gives for an open model.
    files: (url) => ({
      '.pi/agent/models.json': {
        providers: {
          local: {
            baseUrl: `${url}/v1`,
            api: 'openai-completions',
            apiKey: 'unused',
            models: [{ id: 'open-model', contextWindow: 65536 }],
          },
        },
      },
    }),
    shell: (command) => ({ name: 'bash', input: { command } }),
    write: (path, content) => ({ name: 'write', input: { path, content } }),
    read: (path) => ({ name: 'read', input: { path } }),
  },
  {
    tool: 'opencode',
    model: 'scripted/model',
    env: (url) => ({
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_PURE: '1',
      // It would install its plugin kit into every new home.
      npm_config_offline: 'true',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        share: 'disabled',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy-key' },
            models: { model: {} },
          },
        },
      }),
    }),
    files: () => ({ '.config/opencode/opencode.json': { permission: { edit: 'allow', bash: 'allow', '*': 'allow' } } }),
    shell: (command) => ({ name: 'bash', input: { command, description: 'Run it' } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
    read: (filePath) => ({ name: 'read', input: { filePath } }),
  },
  {
    tool: 'gemini',
    model: 'gemini-2.5-pro',
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy-key' }),
    files: () => ({
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        tools: { allowed: ['write_file', 'run_shell_command'] },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      },
    }),
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    modeChanges: [
      { name: 'enter_plan_mode', input: { reason: 'To plan' } },
      { name: 'exit_plan_mode', input: { plan_filename: 'plan.md' } },
    ],
  },
  {
    tool: 'qwen',
    model: 'open-model',
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'dummy-key', OPENAI_MODEL: 'open-model' }),
    files: () => ({
      '.qwen/settings.json': {
        security: { auth: { selectedType: 'openai' } },
        permissions: { allow: ['Bash', 'Edit', 'write_file'] },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false },
        memory: { enableManagedAutoMemory: false },
      },
    }),
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  },
  {
    tool: 'copilot',
    model: 'open-model',
    env: (url) => ({ COPILOT_OFFLINE: 'true', COPILOT_AUTO_UPDATE: 'false', COPILOT_PROVIDER_BASE_URL: `${url}/v1` }),
    files: () => ({}),
    shell: (command) => ({ name: 'bash', input: { command, description: 'Run it' } }),
    write: (path, file_text) => ({ name: 'create', input: { path, file_text } }),
    read: (path) => ({ name: 'view', input: { path } }),
  },
];

export const findCli = (tool: Tool): RealCli => CLIS.find((cli) => cli.tool === tool)!;

/** A whole environment, made from nothing: an empty home, a dummy key and only the pinned CLIs. */
export function environmentFor(cli: RealCli, url: string): Record<string, string> {
  const folder = process.env.RALPH_TEST_AGENTS;
  if (!folder) throw new Error('Run these tests with "npm run test:agents", which installs the agents.');
  return {
    PATH: `${join(folder, 'node_modules/.bin')}:${withBubblewrap(tempFolder())}:/usr/bin:/bin`,
    HOME: writeFiles(tempFolder(), cli.files(url)),
    // Codex sets up no sandbox if its home lies in the temporary folder.
    TMPDIR: tempFolder(),
    ...cli.env(url),
  };
}
