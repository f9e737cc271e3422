import type { Command } from 'commander';
import { addAgentFlags, addRuleFlags, readSettingFlags } from '../flags.js';

interface Flags extends Record<string, unknown> {
  json?: boolean;
  detach?: boolean;
  base?: string;
}

const COMMANDS = {
  sync: ['syncRun', "merge the base branch into the run's, through the checks, and carry the run on"],
  merge: ['mergeRun', 'sync, archive the plan, and move the base branch to the commit that passed'],
} as const;

export function registerMerge(program: Command): void {
  for (const [name, [action, description]] of Object.entries(COMMANDS)) {
    const command = program
      .command(name)
      .description(description)
      .argument('[run]', "the default is this repository's latest")
      .option('--base <branch>', 'the base branch (default: the one that the run began from)')
      .option('--detach', 'run in the background')
      .option('--json', 'print one event per line');
    addRuleFlags(addAgentFlags(command)).action(
      async (id: string | undefined, { json, detach, base, ...flags }: Flags) => {
        const [client, { followToEnd, exitWhenFlushed }] = await Promise.all([
          import('../../client.js'),
          import('../follow-run.js'),
        ]);
        const run = await client.findStoredRun(process.cwd(), id);
        const options = { base, detach, settings: readSettingFlags(flags) };
        const findShortfall = (): string | undefined =>
          client.describeUnmetRequest(run, { finishes: name === 'merge' });
        exitWhenFlushed(await followToEnd(() => client[action](run, options), { json, detach, findShortfall }));
      },
    );
  }
}
