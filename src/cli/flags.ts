import { resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import type { RawSettings } from '../lib/config/schema.js';
import { UsageError } from '../lib/errors.js';

/** Each flag is the setting of the same name, with dashes for underscores. */
const CHOICE_FLAGS = {
  '--tool <name>':
    'claude, amp, codex, pi, opencode, gemini, qwen, copilot, cursor, kiro, goose or builtin (default: the first installed)',
  '--model <name>': "the tool's model",
  '--agent-cmd <command>': 'any agent, run by sh with the prompt on stdin',
  '--acp-cmd <command>': 'any agent that speaks the Agent Client Protocol, such as "cline --acp"',
  '--billing <how>': '"subscription" or "api-key", for an agent that has both (default: subscription)',
};

const AGENT_FLAGS = {
  '--models <list>': "such as small,large: the model for a task's first attempt, its second, and so on",
  '--fallback <tool>': 'the agent to use while the first is at its usage limit',
  '--reviewer-tool <name>': 'another tool for reviews',
  '--reviewer-model <name>': 'another model for reviews',
  '--reviewer-cmd <command>': 'another command for reviews',
  '--setup <command>': "installs a lane's dependencies (default: from the lockfile)",
  '--allow-red': 'accept a check that was red before the run: go on with it, and end with its old failures',
  '--max-checks <n>': 'the most commits to check at once (default: half the cores)',
  '--serial-checks': 'run one check at a time',
  '--plan-checks': 'also run the commands that the plan names',
  '--timeout <time>': 'for one attempt (default: 30m)',
  '--idle-timeout <time>': 'for an agent that prints nothing (default: 15m)',
  '--check-timeout <time>': 'for one check (default: 20m)',
};

const RULE_FLAGS = {
  '--max-iterations <n>': 'the most attempts in all (default: no cap)',
  '--attempts <n>': 'the most attempts at one task (default: 3)',
  '--budget <usd>': 'start no attempt once this is spent',
  '--token-budget <n>': 'the same, in tokens',
  '--parallel <n>': 'the most agents at once (default: 1)',
  '--independent': 'let tasks with no declared order pass each other',
  '--guess-order': 'with --parallel, ask the agent which tasks need which (the default)',
  '--no-guess-order': 'keep a plan that declares no order a chain',
  '--keep-going': 'go on after a task has failed',
  '--optional-tasks': 'also do the tasks that the plan marks optional',
  '--accept-proposals <n>': 'add up to this many tasks that agents propose to the plan, unasked',
  '--approve-each': 'hold each checked candidate until `approve`',
  '--pr': 'push the branch and open a pull request at the end',
};

/** For a flag that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function addAll(command: Command, flags: Record<string, string>): Command {
  for (const [flag, description] of Object.entries(flags)) command.option(flag, description);
  return command;
}

/** Which agent to use. */
export const addChoiceFlags = (command: Command): Command => addSandboxFlags(addAll(command, CHOICE_FLAGS));

export const addSandboxFlags = (command: Command): Command =>
  command
    .option('--no-sandbox', 'let agents and checks change all that you can')
    .option('--sandbox-write <path>', 'let them also write there; repeatable', collect)
    .option('--sandbox-read <path>', 'let them also read there; repeatable', collect);

/** A flag that was left out must not overrule the user's config.toml. */
function readSandboxFlags(isOn: unknown, write: unknown, read: unknown): RawSettings {
  const absolute = (paths: unknown): string[] | undefined =>
    (paths as string[] | undefined)?.map((path) => (/^(~\/|$)/.test(path) ? path : resolve(path)));
  if (isOn !== false && !write && !read) return {};
  return { sandbox: { enabled: isOn === false ? false : undefined, write: absolute(write), read: absolute(read) } };
}

/** What runs on this machine. */
export function addAgentFlags(command: Command): Command {
  return addAll(addChoiceFlags(command), AGENT_FLAGS)
    .option('--check <command>', "a check that each commit must pass; repeatable (default: the project's own)", collect)
    .option('--provider <name>', 'for --tool builtin')
    .option('--base-url <url>', 'for --tool builtin');
}

/** What the run may do. */
export function addRuleFlags(command: Command): Command {
  return addAll(command, RULE_FLAGS)
    .addOption(new Option('--iterations <n>').hideHelp())
    .option('--review <what>', 'have a second agent review each "plan" or "result"; repeatable', collect);
}

export const addUnsetFlag = (command: Command): Command =>
  command.option('--unset <flag>', 'drop a flag that the open run was given, such as budget; repeatable', collect);

/** What only a new run can be given. */
export function addStartFlags(command: Command): Command {
  return command
    .option('--prompt <file>', 'your own instructions for the agent')
    .option('--branch <name>', "the branch to work on (default: the plan's branchName)")
    .option('--allow-dirty', 'start although there are uncommitted changes');
}

/** The help for a command's argument or flag that names a run. */
export const RUN_HELP = "a run's id (default: this repository's latest)";

export function wholeNumber(value: string): number {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Expected a whole number from 1.');
}

/** Turns the flags that are left, once a command has taken its own, into settings. */
export function readSettingFlags({
  check,
  iterations,
  unset = [],
  provider,
  baseUrl,
  sandbox,
  sandboxWrite,
  sandboxRead,
  ...flags
}: Record<string, unknown>): RawSettings {
  const named = Object.entries(flags).map(([flag, value]) => [
    flag.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
    value,
  ]);
  const chosen = provider ?? (baseUrl ? 'openai-compatible' : undefined);
  const given: RawSettings = {
    tool: flags.acpCmd && !flags.agentCmd ? 'acp' : undefined,
    checks: check,
    max_iterations: iterations,
    defaults: chosen && { provider: chosen },
    providers: baseUrl && { [String(chosen)]: { base_url: baseUrl } },
    ...readSandboxFlags(sandbox, sandboxWrite, sandboxRead),
    ...(Object.fromEntries(named) as RawSettings),
  };
  for (const name of unset as string[]) given[findSettingOf(name)] ??= null;
  return given;
}

/** The flags whose setting has another name. */
const RENAMED: Record<string, keyof RawSettings> = {
  check: 'checks',
  iterations: 'max_iterations',
  provider: 'defaults',
  'base-url': 'providers',
};

function findSettingOf(flag: string): keyof RawSettings {
  const name = flag.replace(/^--/, '').replaceAll('_', '-');
  const { options } = addStartFlags(addRuleFlags(addAgentFlags(new Command())));
  if (name === 'branch' || !options.some((option) => option.name() === name))
    throw new UsageError(`--unset ${flag}: a run keeps no such flag. Name one as in \`--unset budget\`.`);
  return name.includes('sandbox') ? 'sandbox' : (RENAMED[name] ?? (name.replaceAll('-', '_') as keyof RawSettings));
}
