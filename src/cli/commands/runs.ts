import type { Command } from 'commander';

export function registerRuns(program: Command): void {
  program
    .command('runs')
    .description("list this repository's runs, newest first")
    .option('--all', 'list the runs of every repository')
    .option('--json', 'print JSON')
    .action(showRuns);
}

async function showRuns({ all, json }: { all?: boolean; json?: boolean }): Promise<void> {
  const { listDamagedRuns, listRuns } = await import('../../client.js');
  const { print, safe, safeJson } = await import('../render/output.js');
  const runs = await listRuns(all ? undefined : process.cwd());
  const damage = [...listDamagedRuns().map(({ message }) => message), ...runs.flatMap((run) => run.damage)];
  for (const message of damage) console.error(safe(message));
  if (json) return print([safeJson(runs, 2)]);
  if (!runs.length) return print([all ? 'There are no runs yet.' : 'There are no runs here. --all lists every run.']);

  const { dateTime } = await import('../../reporting/format.js');
  const { tableLines } = await import('../render/table.js');
  const rows = runs.map(({ run, state, done, total, startedAt, branch, repository }) => [
    run,
    state,
    `${done}/${total}`,
    dateTime(startedAt),
    all ? `${branch} in ${repository}` : branch,
  ]);
  print(tableLines(['Run', 'State', 'Done', 'Started', 'Branch'], rows));
}
