import type { Command } from 'commander';
import type * as Client from '../../client.js';

const RESULTS = {
  removed: 'removed, and no report of it could be kept',
  kept: 'kept, since it holds work that never landed (--force removes it)',
  unfinished: 'kept, since it has not ended (`stop` ends it)',
};

export function registerClean(program: Command): void {
  program
    .command('clean')
    .description("remove ended runs' lanes, logs and refs, and keep their reports")
    .argument('[run]', "the default is all of this repository's")
    .option('--all', 'the runs of every repository')
    .option('-f, --force', 'remove work that never landed without asking')
    .action(clean);
}

async function clean(id: string | undefined, { all, force }: { all?: boolean; force?: boolean }): Promise<void> {
  const [client, { confirm }] = await Promise.all([import('../../client.js'), import('../prompts/confirm.js')]);
  const askAbout = (run: string) => async (unlanded: string[]) =>
    force ??
    confirm(`${run} holds work that never landed:\n${unlanded.map((place) => `  ${place}\n`).join('')}Remove it?`);

  const { runs, damaged } = await findRuns(client, id, all);
  if (!runs.length && !damaged.length) console.log('There is nothing to clean.');
  for (const run of runs) {
    const result = await client.cleanRun(run, askAbout(run.id));
    const report = client.findKeptReport(run.id);
    console.log(`${run.id}: ${report ? `removed, and its report is kept as ${report}` : RESULTS[result]}`);
  }
  for (const { folder } of damaged) {
    const result = await client.cleanDamagedRun(folder, askAbout(folder.id));
    console.log(`${folder.id}, whose run.json is damaged: ${RESULTS[result]}`);
  }
}

async function findRuns(
  client: typeof Client,
  id: string | undefined,
  all?: boolean,
): Promise<{ runs: Client.StoredRun[]; damaged: Client.DamagedManifest[] }> {
  const cwd = process.cwd();
  if (!id && all) return { runs: client.allRuns(), damaged: client.listDamagedRuns() };
  if (!id) return { runs: client.runsAt(cwd), damaged: await client.findDamagedRunsAt(cwd) };
  const damaged = client.listDamagedRuns().filter(({ folder }) => folder.id === id);
  return { runs: damaged.length ? [] : [await client.findStoredRun(cwd, id)], damaged };
}
