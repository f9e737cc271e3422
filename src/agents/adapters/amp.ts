import { packageFile } from '../../lib/files.js';
import { flag, fromNpm, type Adapter } from './adapter.js';
import { createClaudeParser } from './claude-stream.js';

const signIn = 'Run "amp login", or set AMP_API_KEY.';

/** Amp has no read-only flag: only a settings file can take its tools away. */
const readOnly = (): string[] => ['--settings-file', packageFile('assets', 'amp-read-only.json')];

export const amp: Adapter = {
  program: fromNpm('amp', '@ampcode/cli'),
  signIn,
  reportsCost: false,
  command: ({ role, model }) => ({
    argv: [
      'amp',
      ...(role === 'implement' ? ['--dangerously-allow-all'] : readOnly()),
      // Amp offers modes in place of models.
      ...flag('-m', model),
      // `-x` would take whatever follows as the prompt.
      ...['--stream-json', '-x'],
    ],
    env: {},
  }),
  createParser: () => createClaudeParser(signIn),
};
