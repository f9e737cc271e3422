import type { Command } from 'commander';
import type * as client from '../../client.js';
import { listSome } from '../../lib/lists.js';
import { oneLine } from '../../lib/text.js';
import type { Proposal } from '../../run/proposals.js';
import type { StoredRun } from '../../run/store.js';
import { RUN_HELP } from '../flags.js';

const TASK_COMMANDS = {
  retry: ['retryTask', 'give a task its attempts anew', 'will be tried again'],
  skip: ['skipTask', 'leave a task undone and go on', 'is skipped'],
  approve: ['approveTask', "accept a task's work; the checks still run", 'is approved'],
} as const;

export function registerSteering(program: Command): void {
  program
    .command('pause')
    .description('let running attempts finish, and start no more')
    .argument('[run]', RUN_HELP)
    .action((id?: string) =>
      act(id, async ({ pauseRun, isLive }, run) => {
        await pauseRun(run);
        return isLive(run) ? 'Paused. Running attempts will finish; `ralph-temporal resume` goes on.' : 'Paused.';
      }),
    );

  program
    .command('stop')
    .description('end every process of a run now, keeping its files')
    .argument('[run]', RUN_HELP)
    .action(stop);

  program
    .command('steer')
    .description("add guidance to the next attempts' prompts, or answer a question")
    .argument('<text>')
    .option('--task <id>', 'for this task alone')
    .option('--restart', 'begin a running agent again from its files, so that it sees this now')
    .option('--run <run>', RUN_HELP)
    .action((text: string, { task, restart, run: id }: { task?: string; restart?: boolean; run?: string }) =>
      act(id, async ({ steerRun }, run) => describeSteering(await steerRun(run, text, task, { restart }), restart)),
    );

  program
    .command('redo')
    .description('have a task that is done done again, as a new commit')
    .argument('<task>')
    .argument('<why>', 'what is wrong with it, for its agent')
    .option('--run <run>', RUN_HELP)
    .action((task: string, why: string, flags: { run?: string }) =>
      act(flags.run, ({ redoTask }, run) => redoTask(run, task, why), `${oneLine(task)} is open again.`),
    );

  program
    .command('done')
    .description('tick a task that you did yourself; the checks still run')
    .argument('<task>')
    .option('--allow-dirty', 'go on although there are uncommitted changes')
    .option('--run <run>', RUN_HELP)
    .action((task: string, flags: { allowDirty?: boolean; run?: string }) =>
      act(
        flags.run,
        ({ markTaskDone }, run) => markTaskDone(run, task, flags),
        `${oneLine(task)} will be ticked if the branch passes the checks.`,
      ),
    );

  program
    .command('accept')
    .description('add work that an agent proposed to the plan')
    .argument('[id]', 'a proposal, such as P1 (default: all of them)')
    .option('--run <run>', RUN_HELP)
    .action((id: string | undefined, flags: { run?: string }) =>
      act(flags.run, async ({ acceptProposals }, run) => describeAccepted(await acceptProposals(run, id))),
    );

  for (const [name, [action, description, result]] of Object.entries(TASK_COMMANDS)) {
    program
      .command(name)
      .description(description)
      .argument('<task>')
      .option('--run <run>', RUN_HELP)
      .action((task: string, flags: { run?: string }) =>
        act(flags.run, (actions, run) => actions[action](run, task), `${oneLine(task)} ${result}.`),
      );
  }
}

function describeSteering(running: string[], restart = false): string {
  if (!running.length) return 'The next attempts will be told.';
  const agents = `${running.length > 1 ? 'agents' : 'agent'} at work on ${listSome(running)}`;
  return restart
    ? `Restarting the ${agents} with this, from the files so far. No attempt is spent.`
    : `The ${agents} will not see this, but later attempts will. To tell it now, give --restart.`;
}

function describeAccepted(proposals: Proposal[]): string {
  const refusals = proposals.flatMap(({ refusal }) => refusal ?? []);
  const lines = proposals
    .filter(({ refusal }) => !refusal)
    .map(({ id, title, status }) => `${id} (${title}) ${status === 'added' ? 'is in' : 'will be added to'} the plan.`);
  if (refusals.length) throw new Error([...refusals, ...lines].join('\n'));
  return lines.join('\n');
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

/** Does something to a run, and prints what the action returns, or else `outcome`. */
async function act(
  id: string | undefined,
  action: (actions: typeof client, run: StoredRun) => Promise<void> | Promise<string>,
  outcome = '',
): Promise<void> {
  const actions = await import('../../client.js');
  const run = await actions.findStoredRun(process.cwd(), id);
  const done = (await action(actions, run)) || outcome;
  if (run.journal.state.ending?.kind === 'complete')
    return console.log('The run is complete, and nothing of it is running.');
  if (actions.isLive(run)) return console.log(done);
  // The same command as in `status`, which has the flag of a spent limit.
  const { resume } = actions.statusOf(run);
  const next = id ? resume : resume?.replace(` ${run.id}`, '');
  console.log(next ? `${done} \`${next}\` carries the run on.` : done);
}
