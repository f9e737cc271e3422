import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { messageOf, UsageError } from '../../lib/errors.js';
import { RUN_HELP } from '../flags.js';

export function registerReport(program: Command): void {
  program
    .command('report')
    .description("write a run's report as one HTML page, and print its path")
    .argument('[run]', RUN_HELP)
    .option('--md', 'Markdown instead, printed unless --output is given')
    .option('-o, --output <file>', "where to write it (default: the run's folder)")
    .action(writeReport);
}

async function writeReport(id: string | undefined, { md, output }: { md?: boolean; output?: string }): Promise<void> {
  const { findKeptReport, findStoredRun, reportOf } = await import('../../client.js');
  const { print, safe, write } = await import('../render/output.js');
  const kept = id && findKeptReport(id);
  if (kept && (md || output)) throw new UsageError(`Run ${id} has been cleaned. All that is left of it is ${kept}`);
  if (kept) return print([kept]);

  const run = await findStoredRun(process.cwd(), id);
  const report = await reportOf(run, md ? 'markdown' : 'html');
  if (md && output === undefined) return write(safe(report));

  const path = resolve(output ?? run.path('report.html'));
  try {
    writeFileSync(path, report);
  } catch (error) {
    throw new UsageError(
      `Cannot write the report (${messageOf(error)}). Give --output a file in a folder that exists.`,
    );
  }
  print([path]);
}
