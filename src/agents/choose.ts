import which from 'which';
import { TOOLS, type Settings, type Tool } from '../lib/config/schema.js';
import { UsageError } from '../lib/errors.js';
import type { Command } from './adapters/adapter.js';
import { getAdapter } from './adapters/index.js';
import type { AgentChoice, Invocation } from './types.js';

const externalTools = (): Tool[] => TOOLS.filter((tool) => getAdapter(tool).npmPackage);
const isInstalled = (tool: string): boolean => which.sync(tool, { nothrow: true }) !== null;

export const installedTools = (): Tool[] => externalTools().filter(isInstalled);

export function chooseAgent(settings: Settings): AgentChoice {
  if (settings.agent_cmd) return { tool: 'command', command: settings.agent_cmd };
  const tool = settings.tool ?? externalTools().find(isInstalled);
  if (tool) return { tool, model: settings.model };
  throw new UsageError(
    `No coding agent is installed: none of ${externalTools().join(', ')} is on PATH. ` +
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
  if (adapter.npmPackage && !isInstalled(choice.tool)) {
    throw new UsageError(
      `${choice.tool} is not installed: it is not on PATH. ` +
        `Install it with "npm install -g ${adapter.npmPackage}", or choose another agent with --tool.`,
    );
  }
  if (settings.budget && !adapter.reportsCost) throw budgetRefusal(`${choice.tool} reports no cost`, 'token_budget');
  const reason = adapter.whyUnusable?.(settings, choice.model);
  if (reason) throw new UsageError(reason);
}

const budgetRefusal = (cause: string, alternative: string): UsageError =>
  new UsageError(`--budget cannot be kept: ${cause}. Bound the run with ${alternative} instead.`);

export function buildAgentCommand(choice: AgentChoice, invocation: Invocation): Command {
  const { argv, env }: Command =
    choice.tool === 'command'
      ? { argv: ['sh', '-c', choice.command], env: {} }
      : getAdapter(choice.tool).command({ ...invocation, model: invocation.model ?? choice.model });
  // OpenCode works in $PWD, whatever its working directory is.
  return { argv, env: { ...env, PWD: invocation.cwd } };
}
