import { InvalidArgumentError, type Command } from 'commander';

function days(value: string): number {
  if (!/^\d+(\.\d+)?$/.test(value)) throw new InvalidArgumentError('Give a number of days, such as 30.');
  return Number(value);
}

const actions = () => import('../agent/sessions.js');

export function registerSessions(program: Command): void {
  const sessions = program.command('sessions').description("list, read and remove the built-in agent's sessions");
  sessions
    .command('list', { isDefault: true })
    .description('list sessions, newest first')
    .option('--all', "include the loop's attempts and dry runs")
    .option('--json', 'print JSON')
    .action(async (flags: { all?: boolean; json?: boolean }) => (await actions()).printSessions(flags));
  sessions
    .command('show')
    .description("print a session's log")
    .argument('<id>', 'its id, or the start of it')
    .option('--json', 'print JSON, with every entry of the conversation')
    .action(async (id: string, flags: { json?: boolean }) => (await actions()).printSession(id, flags));
  sessions
    .command('clean')
    .description('remove old sessions, with their checkpoints')
    .option('--older-than <days>', 'idle for this many days (default: session.clean_after_days)', days)
    .action(async (flags: { olderThan?: number }) => (await actions()).removeOldSessions(flags));
}
