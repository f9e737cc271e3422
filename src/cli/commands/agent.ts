import { InvalidArgumentError, Option, type Command } from 'commander';
import { PROVIDERS } from '../../lib/config/providers.js';
import type { AgentFlags } from '../agent/command.js';
import { addSandboxFlags, collect, wholeNumber } from '../flags.js';

const SHORTHANDS = PROVIDERS.filter((name) => name !== 'openai-compatible');

function url(value: string): string {
  if (/^https?:/i.test(value) && URL.canParse(value)) return value;
  throw new InvalidArgumentError('It is not a URL such as http://localhost:11434/v1.');
}

export function registerAgent(program: Command): void {
  const command = program
    .command('agent')
    .description('give the built-in agent one task, or chat with it')
    .argument('[prompt...]', 'the task; without one, a chat (or the task on stdin)')
    .addOption(new Option('--provider <name>', 'who serves the model').choices(PROVIDERS));
  for (const name of SHORTHANDS) {
    const others = SHORTHANDS.filter((other) => other !== name);
    command.addOption(new Option(`--${name}`, `short for --provider ${name}`).conflicts([...others, 'provider']));
  }
  addSandboxFlags(command)
    .option('-m, --model <name>', "the model (default: the provider's)")
    .option('--base-url <url>', "the provider's server, such as http://localhost:11434/v1", url)
    .option('-w, --workspace <folder>', 'the folder to work in (default: this one)')
    .option('--max-turns <n>', 'stop a task after this many model replies (default: 200)', wholeNumber)
    .addOption(
      new Option('--dry-run', 'show each action, and change nothing').conflicts([
        'resume',
        'checkpoint',
        'autoCheckpoint',
      ]),
    )
    .option('--no-confirm', 'overwrite, delete and run commands without asking')
    .option('--resume [id]', "carry on a session (default: this workspace's latest)")
    .addOption(new Option('--new-session', 'start afresh, without offering the last session').conflicts('resume'))
    .option('--checkpoint <name>', 'save a checkpoint first')
    .option('--auto-checkpoint', 'save a checkpoint before each destructive action')
    .option('--context <file>', 'add a file to the first prompt (repeatable)', collect)
    .option('--json', 'print events as JSON lines')
    .action(async (words: string[], flags: AgentFlags) => {
      const provider = flags.provider ?? SHORTHANDS.find((name) => name in flags);
      const { runAgentCommand } = await import('../agent/command.js');
      process.exitCode = await runAgentCommand(words.length ? words.join(' ') : undefined, {
        ...flags,
        provider,
      } as AgentFlags);
    });
}
