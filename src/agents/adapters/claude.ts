import { flag, fromNpm, type Adapter } from './adapter.js';
import { refuseBareMode } from './claude-bare.js';
import { carryProjectOver, claudeBilling } from './claude-project.js';
import { createClaudeParser } from './claude-stream.js';

const signIn = 'Run "claude" and sign in with /login, or set ANTHROPIC_API_KEY.';
const READ_ONLY = ['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob', '--strict-mcp-config'];

export const claude: Adapter = {
  program: fromNpm('claude', '@anthropic-ai/claude-code'),
  billing: claudeBilling,
  signIn,
  reportsCost: true,
  whyUnusable: () =>
    process.getuid?.() === 0 && process.env.IS_SANDBOX !== '1'
      ? 'Claude Code refuses to run unattended as root. Run as an ordinary user or, ' +
        'if this is a disposable container or VM, set IS_SANDBOX=1.'
      : undefined,
  command: (invocation) => ({
    argv: [
      'claude',
      ...['-p', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
      // Every lane then sends the same system prompt, so all of them share its cache.
      '--exclude-dynamic-system-prompt-sections',
      ...carryProjectOver(invocation),
      ...(invocation.role === 'implement' ? ['--dangerously-skip-permissions'] : READ_ONLY),
      ...flag('--model', invocation.model),
      ...flag('--max-budget-usd', invocation.budgetUsd),
      ...invocation.readable.flatMap((folder) => ['--add-dir', folder]),
    ],
    // By default it retries even a bad key for three minutes. Longer waits are the loop's, where they are durable.
    env: { CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? '5' },
  }),
  createParser() {
    const parse = createClaudeParser(signIn);
    return (line) => [...refuseBareMode(line), ...parse(line)];
  },
};
