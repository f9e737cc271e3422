import type { Command } from 'commander';
import type * as client from '../../client.js';
import { oneLine } from '../../lib/text.js';
import type { StoredRun } from '../../run/store.js';

const LATEST = "the default is this repository's latest";

const TASK_COMMANDS = {
  retry: ['retryTask', 'give a task its attempts anew', 'will be tried again'],
  skip: ['skipTask', 'leave a task undone and go on', 'is skipped'],
  approve: ['approveTask', "accept a task's work; the checks still run", 'is approved'],
} as const;

export function registerSteering(program: Command): void {
  program
    .command('pause')
    .description('let running attempts finish, and start no more')
    .argument('[run]', LATEST)
    .action((id?: string) =>
      act(
        id,
        ({ pauseRun }, run) => pauseRun(run),
        'Paused. Running attempts will finish; `ralph-temporal resume` goes on.',
      ),
    );

  program
    .command('stop')
    .description('end every process of a run now, keeping its files')
    .argument('[run]', LATEST)
    .action(stop);

  program
    .command('steer')
    .description("add guidance to the next attempts' prompts, or answer a question")
    .argument('<text>')
    .option('--task <id>', 'for this task alone')
    .option('--run <run>', LATEST)
    .action((text: string, flags: { task?: string; run?: string }) =>
      act(flags.run, ({ steerRun }, run) => steerRun(run, text, flags.task), 'The next attempts will be told.'),
    );

  for (const [name, [action, description, result]] of Object.entries(TASK_COMMANDS)) {
    program
      .command(name)
      .description(description)
      .argument('<task>')
      .option('--run <run>', LATEST)
      .action((task: string, flags: { run?: string }) =>
        act(flags.run, (actions, run) => actions[action](run, task), `${oneLine(task)} ${result}.`),
      );
  }
}

async function stop(id?: string): Promise<void> {
  const { DamagedManifest, stopDamagedRun } = await import('../../client.js');
  try {
    await act(id, ({ stopRun }, run) => stopRun(run), 'Stopped.');
  } catch (error) {
    if (!(error instanceof DamagedManifest)) throw error;
    await stopDamagedRun(error.folder);
    console.log(`Stopped. ${error.message}`);
  }
}

async function act(
  id: string | undefined,
  action: (actions: typeof client, run: StoredRun) => Promise<void>,
  done: string,
): Promise<void> {
  const actions = await import('../../client.js');
  const run = await actions.findStoredRun(process.cwd(), id);
  await action(actions, run);
  const { ending } = run.journal.state;
  if (ending?.kind === 'complete') console.log('The run is complete, and nothing of it is running.');
  else console.log(actions.isLive(run) ? done : `${done} \`ralph-temporal resume\` carries the run on.`);
}
