import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Ask } from '../../client/authoring/answers.js';
import { addChoiceFlags, readSettingFlags } from '../flags.js';

type Flags = Record<string, unknown>;

export function registerPlan(program: Command): void {
  const plan = program.command('plan').description('read or write plans');
  plan
    .command('check')
    .description('validate a plan, and show its order')
    .argument('[file]', 'a JSON, YAML or Markdown plan, or a folder of specs (default: prd.json)')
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
}

async function check(file: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const [{ checkPlan, describeCheck }, { print, safe, safeJson }] = await Promise.all([
    import('../../plan/describe.js'),
    import('../render/output.js'),
  ]);
  const result = await checkPlan(process.cwd(), file);
  print([json ? safeJson(result) : safe(describeCheck(result))]);
}

async function author(flags: Flags): Promise<Ask> {
  const [{ createAuthor: authorFor }, { loadSettings }, { findRepositoryRoot: rootAbove }] = await Promise.all([
    import('../../client/authoring/author.js'),
    import('../../lib/config/settings.js'),
    import('../../client/find.js'),
  ]);
  const cwd = process.cwd();
  const settings = loadSettings(readSettingFlags(flags), [cwd, rootAbove(cwd) ?? cwd]);
  return authorFor(settings, cwd, (tool) => console.error(`Asking ${tool === 'command' ? 'the agent' : tool}…`));
}

async function tellNext(path: string, command: string): Promise<void> {
  const { quote } = (await import('shell-quote')).default;
  const file = relative('.', path);
  console.log(`Wrote ${file}. Read it, then run: ralph-temporal ${command} ${quote([file])}`);
}
