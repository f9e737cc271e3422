import type { Command } from 'commander';
import type { CheckpointFlags } from '../agent/checkpoints.js';

const actions = () => import('../agent/checkpoints.js');

export function registerCheckpoint(program: Command): void {
  const checkpoint = program.command('checkpoint').description("save and restore a session's files and conversation");
  const subcommand = (usage: string, description: string): Command =>
    checkpoint
      .command(usage)
      .description(description)
      .option('--session <id>', "the session (default: this workspace's latest)")
      .option('-w, --workspace <folder>', 'the workspace (default: this folder)');

  subcommand('create <name>', 'save a checkpoint').action(async (name: string, flags: CheckpointFlags) =>
    (await actions()).createCheckpoint(name, flags),
  );
  subcommand('list', 'list the checkpoints')
    .option('--json', 'print JSON')
    .action(async (flags: CheckpointFlags) => (await actions()).printCheckpoints(flags));
  subcommand('show <name-or-number>', 'show what has changed since a checkpoint')
    .option('--json', 'print JSON')
    .action(async (name: string, flags: CheckpointFlags) => (await actions()).printCheckpoint(name, flags));
  subcommand('revert <name-or-number>', 'go back to a checkpoint, after saving one named before-revert')
    .option('--files-only', 'leave the conversation as it is')
    .option('--no-confirm', 'has no effect: a revert always asks')
    .action(async (name: string, flags: CheckpointFlags) => {
      process.exitCode = await (await actions()).revertToCheckpoint(name, flags);
    });
}
