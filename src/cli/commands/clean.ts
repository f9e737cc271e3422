import type { Command } from 'commander';

const RESULTS = {
  removed: 'removed',
  kept: 'kept, since it holds work that never landed (--force removes it)',
  unfinished: 'kept, since it has not ended (`stop` ends it)',
};

export function registerClean(program: Command): void {
  program
    .command('clean')
    .description("remove ended runs' lanes, logs and refs")
    .argument('[run]', "the default is all of this repository's")
    .option('--all', 'the runs of every repository')
    .option('-f, --force', 'remove work that never landed without asking')
    .action(async (id: string | undefined, { all, force }: { all?: boolean; force?: boolean }) => {
      const [{ allRuns, cleanRun, findStoredRun, runsAt }, { confirm }] = await Promise.all([
        import('../../client.js'),
        import('../prompts/confirm.js'),
      ]);
      const runs = id ? [await findStoredRun(process.cwd(), id)] : all ? allRuns() : runsAt(process.cwd());
      if (!runs.length) console.log('There is nothing to clean.');
      for (const run of runs) {
        const ask = async (unlanded: string[]): Promise<boolean> =>
          force ??
          confirm(
            `${run.id} holds work that never landed:\n${unlanded.map((place) => `  ${place}\n`).join('')}Remove it?`,
          );
        console.log(`${run.id}: ${RESULTS[await cleanRun(run, ask)]}`);
      }
    });
}
