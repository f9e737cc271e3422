import { InvalidArgumentError, type Command } from 'commander';
import { RUN_HELP } from '../flags.js';

interface Flags {
  run?: string;
  attempt?: number;
  follow?: boolean;
}

export function registerLogs(program: Command): void {
  program
    .command('logs')
    .description('show what agents and checks printed')
    .argument('[task]', "a task's id (default: the run's latest logs)")
    .option('--run <run>', RUN_HELP)
    .option('--attempt <n>', 'only this attempt', attemptNumber)
    .option('-f, --follow', 'keep printing while more may come')
    .action(showLogs);
}

function attemptNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Attempts are numbered from 1.');
  return Number(value);
}

async function showLogs(task: string | undefined, { run: id, attempt, follow }: Flags): Promise<void> {
  const { findStoredRun, readLogs } = await import('../../client.js');
  const { byteText } = await import('../../reporting/format.js');
  const { colors, print, safe, untilUnwanted } = await import('../render/output.js');
  const run = await findStoredRun(process.cwd(), id);
  const signal = follow ? untilUnwanted() : undefined;

  let shown: string | undefined;
  for await (const { path, title, lines, skippedBytes } of readLogs(run, { task, attempt, follow, signal })) {
    if (path !== shown) print([...(shown ? [''] : []), colors.cyan(`── ${safe(title)}`)]);
    // On stderr, so that it is seen even when the output goes to grep.
    if (skippedBytes) console.error(`… ${byteText(skippedBytes)} left out here. The whole log is ${path}`);
    if (lines.length) print([safe(lines.join('\n'))]);
    shown = path;
  }
  if (!shown) console.error(`No agent has worked on ${task === undefined ? 'this run' : safe(task)} yet.`);
}
