import { TOOLS, type Settings, type Tool } from '../lib/config/schema.js';
import { UsageError } from '../lib/errors.js';
import { findProgram } from '../lib/find-program.js';
import type { Command, Program } from './adapters/adapter.js';
import { getAdapter } from './adapters/index.js';
import { withholdKey } from './billing.js';
import type { AgentChoice, Invocation } from './types.js';

const isOnPath = ({ name }: Program): boolean => findProgram(name) !== undefined;

/** In the order in which one is chosen. */
export const installedTools = (): Tool[] =>
  TOOLS.filter((tool) => {
    const { program } = getAdapter(tool);
    return program && isOnPath(program);
  });

export function chooseAgent(settings: Settings): AgentChoice {
  // Of several models the last is the strongest, so it does what no check can catch: plans and reviews.
  const model = settings.model ?? settings.models?.at(-1);
  if (settings.agent_cmd) return { tool: 'command', command: settings.agent_cmd, model };
  const tool = settings.tool ?? (settings.acp_cmd ? 'acp' : installedTools()[0]);
  if (tool) return { tool, model };
  const programs = TOOLS.flatMap((known) => getAdapter(known).program?.name ?? []);
  throw new UsageError(
    `No coding agent is installed: none of ${programs.join(', ')} is on PATH. ` +
      'Install one, or use --tool builtin with an API key, or give your own command with --agent-cmd.',
  );
}

/** Refuses, before anything is spent, an agent that is sure to fail or to overrun the budget. */
export function assertUsable(choice: AgentChoice, settings: Settings): void {
  if (choice.tool === 'command') {
    if (settings.budget) throw budgetRefusal('an agent command cannot be known to report its cost', '--max-iterations');
    return;
  }
  const adapter = getAdapter(choice.tool);
  if (adapter.program && !isOnPath(adapter.program)) {
    throw new UsageError(
      `${adapter.program.name} is not installed: it is not on PATH. ` +
        `Install it ${adapter.program.howToInstall}, or choose another agent with --tool.`,
    );
  }
  if (settings.budget && !adapter.reportsCost) throw budgetRefusal(`${choice.tool} reports no cost`, '--token-budget');
  const reason = adapter.whyUnusable?.(settings, choice.model);
  if (reason) throw new UsageError(reason);
}

const budgetRefusal = (cause: string, alternative: string): UsageError =>
  new UsageError(`--budget cannot be kept: ${cause}. Bound the run with ${alternative} instead.`);

export function buildAgentCommand(choice: AgentChoice, invocation: Invocation): Command {
  const model = invocation.model ?? choice.model;
  const { argv, env }: Command =
    'command' in choice
      ? { argv: ['sh', '-c', choice.command], env: {} }
      : getAdapter(choice.tool).command({ ...invocation, model });
  // OpenCode works in $PWD, whatever its working directory is.
  return {
    argv,
    env: { ...env, ...withholdKey(choice, invocation.settings), RALPH_MODEL: model, PWD: invocation.cwd },
  };
}
