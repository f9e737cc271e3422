import { chooseAgent } from '../agents/choose.js';
import type { AgentChoice } from '../agents/types.js';
import type { AgentStep } from '../contract.js';
import type { Settings } from '../lib/config/schema.js';
import type { Task } from '../plan/types.js';
import { cooldownKey, getRecord, type RunState } from './run-state.js';

/**
 * Who does a step: the first choice that is not at a usage limit, or else the one that is free soonest. A fleet's
 * limits count only when a `machine` is named, since the scheduler cannot know which worker will take the step.
 */
export function pickAgent(
  state: RunState,
  settings: Settings,
  step: AgentStep,
  { task, machine }: { task?: Pick<Task, 'key' | 'model'>; machine?: string } = {},
): { agent: AgentChoice; notBefore?: number } {
  const first = firstChoice(settings, step);
  const model = (step === 'implement' && task && pickModel(state, settings, task)) || first.model;
  const choices = [{ ...first, model }, ...(settings.fallback ? [{ tool: settings.fallback }] : [])];
  const options = choices.map((agent) => {
    const until = state.cooldowns.get(cooldownKey(agent.tool, machine))?.until ?? 0;
    return { agent, notBefore: until > Date.now() ? until : undefined };
  });
  return options.reduce((best, other) => ((other.notBefore ?? 0) < (best.notBefore ?? 0) ? other : best));
}

/** The loop checks the work, so a cheap model can go first. Each failed attempt moves the task to the next. */
function pickModel(state: RunState, { models = [] }: Settings, task: Pick<Task, 'key' | 'model'>): string | undefined {
  return task.model ?? models[getRecord(state, task.key).totalFailures] ?? models.at(-1);
}

export function firstChoice(settings: Settings, step: AgentStep): AgentChoice {
  const { reviewer_cmd: command, reviewer_tool: tool, reviewer_model: model } = settings;
  if (step === 'implement' || step === 'approach') return chooseAgent(settings);
  if (command) return { tool: 'command', command };
  return tool ? { tool, model } : chooseAgent({ ...settings, model: model ?? settings.model });
}
