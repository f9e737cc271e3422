import { homePath } from '../config/home.js';
import { writeRecord } from '../support/files.js';
import { flag, type Adapter } from './adapter.js';
import { createClaudeParser } from './claude-stream.js';

const signIn = 'Run "amp login", or set AMP_API_KEY.';
const READING_TOOLS = ['Read', 'Grep', 'glob'];

/** Amp has no read-only flag: only a settings file can take its tools away. */
function readOnlySettings(): string {
  const path = homePath('amp-read-only.json');
  writeRecord(path, {
    'amp.tools.enable': READING_TOOLS,
    'amp.permissions': [...READING_TOOLS.map((tool) => ({ tool, action: 'allow' })), { tool: '*', action: 'reject' }],
  });
  return path;
}

export const amp: Adapter = {
  npmPackage: '@ampcode/cli',
  signIn,
  reportsCost: false,
  command: ({ role, model }) => ({
    argv: [
      'amp',
      ...(role === 'implement' ? ['--dangerously-allow-all'] : ['--settings-file', readOnlySettings()]),
      // Amp offers modes in place of models.
      ...flag('-m', model),
      // `-x` would take whatever follows as the prompt.
      ...['--stream-json', '-x'],
    ],
    env: {},
  }),
  createParser: () => createClaudeParser(signIn),
};
