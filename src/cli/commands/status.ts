import type { Command } from 'commander';
import { RUN_HELP } from '../flags.js';

export function registerStatus(program: Command): void {
  program
    .command('status')
    .description('show where a run stands, and what it needs from you')
    .argument('[run]', RUN_HELP)
    .option('--json', 'print JSON; with --watch, one event a line')
    .option('--watch', 'follow the run until it ends')
    .action(showStatus);
}

async function showStatus(id: string | undefined, { json, watch }: { json?: boolean; watch?: boolean }): Promise<void> {
  const { findStoredRun, fleetWorkers, refreshRun, statusOf } = await import('../../client.js');
  const { print, safeJson, untilUnwanted } = await import('../render/output.js');
  const run = await findStoredRun(process.cwd(), id);
  await refreshRun(run);
  const status = statusOf(run, await fleetWorkers(run));
  if (json && !watch) return print([safeJson(status, 2)]);

  const { followRun } = await import('../render/follow.js');
  // A program gets every event, so that what it sees does not depend on when it began to look.
  if (json) return followRun(run, { json, signal: untilUnwanted() });

  const { statusLines } = await import('../render/status.js');
  print(statusLines(status));
  if (!watch || !['running', 'paused', 'waiting'].includes(status.state)) return;

  const { printSummary } = await import('../render/summary.js');
  const signal = untilUnwanted();
  await followRun(run, { from: run.journal.entries.length, signal });
  if (!signal.aborted) await printSummary(run);
}
