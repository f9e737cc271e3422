import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Ask } from '../../client/authoring/answers.js';
import { UsageError } from '../../lib/errors.js';
import { oneLine, plural } from '../../lib/text.js';
import type { PlanCheck } from '../../plan/describe.js';
import { suggestLanes } from '../../plan/suggest-lanes.js';
import { addChoiceFlags, collect, readSettingFlags } from '../flags.js';

type Flags = Record<string, unknown>;

export function registerPlan(program: Command): void {
  const plan = program.command('plan').description('read or write plans');
  plan
    .command('check')
    .description('validate a plan, and show its order')
    .argument('[file]', 'a JSON, YAML or Markdown plan, or a folder of tasks (default: the one that is found)')
    .option('--json', 'print the plan as JSON')
    .action(check);

  addChoiceFlags(plan.command('new'))
    .description('ask a few questions about an idea, and write tasks/prd-NAME.md')
    .argument('<idea...>', 'what to build')
    .option('-y, --yes', 'ask nothing')
    .action(async (words: string[], { yes, ...flags }: Flags) => {
      const [{ writePrd }, { interview }] = await Promise.all([
        import('../../client/authoring/prd.js'),
        import('../prompts/interview.js'),
      ]);
      const path = await writePrd(process.cwd(), words.join(' '), await author(flags), yes ? undefined : interview);
      await tellNext(path, 'plan convert');
    });

  addChoiceFlags(plan.command('convert'))
    .description('turn a PRD or a free-form task into a plan')
    .argument('<file>', 'the text to convert')
    .option('-o, --output <file>', 'a .json, .yaml or .md file that does not exist yet', 'prd.json')
    .action(async (file: string, { output, ...flags }: Flags & { output: string }) => {
      const { convertToPlan } = await import('../../client/authoring/convert.js');
      const path = await convertToPlan(resolve(file), resolve(output), await author(flags));
      await check(path, {});
      console.log();
      await tellNext(path, 'start');
    });

  addChoiceFlags(plan.command('order'))
    .description('ask an agent which tasks need which, and write that into the plan')
    .argument('[file]', 'the plan (default: the one that is found)')
    .action(order);

  plan
    .command('import')
    .description('turn GitHub issues or a Beads export into a plan, or add what is new to it')
    .argument('<source>', '`github`, or a Beads export such as .beads/issues.jsonl')
    .argument('[numbers...]', 'only these GitHub issues, in this order')
    .option('--label <name>', 'only GitHub issues with this label; repeatable', collect)
    .option('--milestone <name>', 'only GitHub issues of this milestone')
    .option('-o, --output <file>', 'a .json file', 'prd.json')
    .action(importTasks);
}

async function check(file: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const [{ checkPlan, describeCheck }, { print, safe, safeJson }] = await Promise.all([
    import('../../plan/describe.js'),
    import('../render/output.js'),
  ]);
  const result = await checkPlan(process.cwd(), file);
  print([json ? safeJson(result) : safe(describeCheck(result))]);
}

async function order(file: string | undefined, flags: Flags): Promise<void> {
  const [{ orderPlan }, { findPlan }, { checkPlan, describeWidth }] = await Promise.all([
    import('../../client/authoring/order.js'),
    import('../../plan/find.js'),
    import('../../plan/describe.js'),
  ]);
  const path = findPlan(process.cwd(), file);
  const ordered = await orderPlan(path, await author(flags));
  for (const [task, needed] of ordered)
    console.log(oneLine(`${task.id} needs ${needed.map(({ id }) => id).join(', ') || 'no other task'}`, 200));
  if (!ordered.length) console.log('Nothing to ask: the plan says already what its open tasks need.');
  const result = await checkPlan(process.cwd(), path);
  console.log(`\n${describeWidth(result)}`);
  if (ordered.length && result.declaresOrder) await tellNext(path, startCommand(result));
}

const startCommand = ({ width }: PlanCheck): string =>
  width > 1 ? `start --parallel ${suggestLanes(width)}` : 'start';

async function importTasks(
  source: string,
  numbers: string[],
  flags: { label?: string[]; milestone?: string; output: string },
): Promise<void> {
  const [{ importPlan }, { chooseTracker }] = await Promise.all([
    import('../../client/authoring/import/write-plan.js'),
    import('../../client/authoring/import/tracker.js'),
  ]);
  const path = resolve(flags.output);
  const tracker = chooseTracker(process.cwd(), source, {
    numbers,
    labels: flags.label ?? [],
    milestone: flags.milestone,
  });
  const { added, ticked, leftOut } = await importPlan(path, tracker);
  for (const reason of leftOut) console.log(`Left out ${oneLine(reason)}.`);
  if (ticked.length) console.log(`Ticked, as they were closed: ${oneLine(ticked.join(', '))}.`);
  if (!existsSync(path)) throw new UsageError('There is no open issue to take, so no plan was written.');
  if (!added.length) return console.log(`No new task for ${relative('.', path)}.`);
  console.log(`Added ${plural(added.length, 'task')}.`);
  await tellNext(path, 'start');
}

const author = async (flags: Flags): Promise<Ask> =>
  (await import('../authoring.js')).createAuthorLazily(readSettingFlags(flags));

const tellNext = async (path: string, command: string): Promise<void> =>
  console.log((await import('../authoring.js')).describeNextCommand(path, command));
