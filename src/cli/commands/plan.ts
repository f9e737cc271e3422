import type { Command } from 'commander';

/** Returns the `plan` command, so that others can add to it. */
export function registerPlan(program: Command): Command {
  const plan = program.command('plan').description('read or write plans');
  plan
    .command('check')
    .description('validate a plan, and show its order')
    .argument('[file]', 'a JSON, YAML or Markdown plan, or a folder of specs (default: prd.json)')
    .option('--json', 'print the plan as JSON')
    .action(async (file: string | undefined, { json }: { json?: boolean }) => {
      const { checkPlan, describeCheck } = await import('../../plan/check.js');
      const check = await checkPlan(process.cwd(), file);
      console.log(json ? JSON.stringify(check) : describeCheck(check));
    });
  return plan;
}
