import type { Command } from 'commander';
import type { StartOptions } from '../../client.js';
import { UsageError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { addAgentFlags, addRuleFlags, addStartFlags, addUnsetFlag, readSettingFlags, RUN_HELP } from '../flags.js';

interface Flags extends Record<string, unknown> {
  json?: boolean;
  detach?: boolean;
  dryRun?: boolean;
  fleet?: boolean;
  goal?: string;
}

export function registerStart(program: Command): void {
  const start = program
    .command('start')
    .description('run a plan, or carry on its open run')
    .argument('[plan]', 'a JSON, YAML or Markdown plan, or a folder of tasks (default: the one that is found)')
    .argument('[max-iterations]', 'the same as --max-iterations');
  addStartFlags(addRunFlags(start))
    .option('--goal <text>', 'have a plan written for this, and run that')
    .option('--fleet', 'push to origin, and let `worker` machines do the work')
    .option('--dry-run', 'show what would be done, and change nothing')
    .action(
      async (
        first: string | undefined,
        second: string | undefined,
        { json, detach, dryRun, fleet, goal, ...flags }: Flags,
      ) => {
        // ralph.sh takes the number alone.
        const [plan, iterations] =
          second === undefined && /^\d+$/.test(first ?? '') ? [undefined, first] : [first, second];
        if (iterations && (flags.maxIterations ?? flags.iterations))
          throw new UsageError('The number of iterations is given twice.');
        const options: StartOptions = {
          plan,
          fleet,
          detach,
          settings: readSettingFlags({ iterations, ...flags }),
          confirmDirty,
        };
        const shown = new Set<string>();
        if (goal !== undefined) {
          if (plan !== undefined || dryRun)
            throw new UsageError(
              '--goal writes a plan and runs it, so it takes no other plan and no --dry-run. Put the whole goal in quotes.',
            );
          const { planForGoal } = await import('../authoring.js');
          const tellOnce = (line: string): void => {
            if (!shown.has(line)) console.error(line);
            shown.add(line);
          };
          options.plan = await orWithoutSandbox(options, ({ settings = {} }) => planForGoal(goal, settings, tellOnce));
          if (!options.plan) return void (process.exitCode = 1);
        }
        if (dryRun) return showPreview(options, json);
        const [{ startRun }, { followToEnd, exitWhenFlushed }] = await Promise.all([
          import('../../client.js'),
          import('../follow-run.js'),
        ]);
        exitWhenFlushed(await followToEnd(() => orWithoutSandbox(options, startRun), { json, detach, shown }));
      },
    );

  const resume = program
    .command('resume')
    .description('carry on a run that was paused, stopped or cut off')
    .argument('[run]', RUN_HELP);
  addRunFlags(resume).action(async (id: string | undefined, { json, detach, ...flags }: Flags) => {
    const [{ findStoredRun, resumeRun }, { followToEnd, exitWhenFlushed }] = await Promise.all([
      import('../../client.js'),
      import('../follow-run.js'),
    ]);
    const run = await findStoredRun(process.cwd(), id);
    const isLive = run.hasLiveWorker();
    const launched = await resumeRun(run, { detach, settings: readSettingFlags(flags) });
    exitWhenFlushed(await followToEnd(async () => launched, { json, detach: detach || (isLive && !launched.ended) }));
  });
}

function addRunFlags(command: Command): Command {
  return addUnsetFlag(addRuleFlags(addAgentFlags(command)))
    .option('--detach', 'run in the background')
    .option('--json', 'print one event per line');
}

/** Where no sandbox works, a person may say to start without one. The answer is kept in `options`. */
async function orWithoutSandbox<T>(options: StartOptions, start: (options: StartOptions) => Promise<T>): Promise<T> {
  try {
    return await start(options);
  } catch (error) {
    const [{ NoSandboxError }, { confirm }] = await Promise.all([
      import('../../lib/sandbox/choose.js'),
      import('../prompts/confirm.js'),
    ]);
    if (!(error instanceof NoSandboxError) || !(await confirm(`${error.message}\nStart without a sandbox?`)))
      throw error;
    options.settings = { ...options.settings, sandbox: { enabled: false } };
    return start(options);
  }
}

async function confirmDirty(paths: string[]): Promise<boolean> {
  const { confirm } = await import('../prompts/confirm.js');
  const listed = paths.slice(0, 10).map((path) => `  ${oneLine(path)}\n`);
  return confirm(
    `Agents will not see these uncommitted changes, which stay as they are:\n${listed.join('')}Start anyway?`,
  );
}

async function showPreview(options: StartOptions, json?: boolean): Promise<void> {
  const preview = await (await import('../../client.js')).previewRun(options);
  const { print, safe, safeJson } = await import('../render/output.js');
  if (json) return print([safeJson(preview)]);
  const { plan, branch, agent, prompt, checks, openRun, tasks } = preview;
  const facts = {
    Plan: plan,
    Branch: branch,
    Agent: agent,
    Prompt: prompt ?? 'the default',
    Checks: checks.join('; ') || 'none found',
    Run: openRun ?? 'a new one',
  };
  const lines = [
    ...Object.entries(facts).map(([name, value]) => `${name.padEnd(7)} ${oneLine(value)}`),
    '',
    tasks.length ? 'It would do, in this order:' : 'Every task is done already.',
    ...tasks.map(({ id, title }) => `  ${oneLine(`${id} - ${title}`, 110)}`),
  ];
  print(lines.map(safe));
}
