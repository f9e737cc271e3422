import { flag, type Adapter } from './adapter.js';
import { createClaudeParser } from './claude-stream.js';

const signIn = 'Run "claude" and sign in with /login, or set ANTHROPIC_API_KEY.';
const READ_ONLY = ['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob', '--strict-mcp-config'];

export const claude: Adapter = {
  npmPackage: '@anthropic-ai/claude-code',
  signIn,
  reportsCost: true,
  whyUnusable: () =>
    process.getuid?.() === 0 && process.env.IS_SANDBOX !== '1'
      ? 'Claude Code refuses to run unattended as root. Run as an ordinary user or, ' +
        'if this is a disposable container or VM, set IS_SANDBOX=1.'
      : undefined,
  command: ({ role, model, readable, budgetUsd }) => ({
    argv: [
      'claude',
      ...['-p', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
      ...(role === 'implement' ? ['--dangerously-skip-permissions'] : READ_ONLY),
      ...flag('--model', model),
      ...flag('--max-budget-usd', budgetUsd),
      ...readable.flatMap((folder) => ['--add-dir', folder]),
    ],
    // By default it retries even a bad key for three minutes. Longer waits are the loop's, where they are durable.
    env: { CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? '5' },
  }),
  createParser: () => createClaudeParser(signIn),
};
