import { askAgent } from '../../agents/ask-once.js';
import { describeBilling } from '../../agents/billing.js';
import { assertUsable, chooseAgent } from '../../agents/choose.js';
import type { Settings } from '../../lib/config/schema.js';
import type { Ask } from './answers.js';

/** The agent that the settings name, with the budgets held across all its calls. */
export function createAuthor(settings: Settings, cwd: string, tell: (line: string) => void): Ask {
  const choice = chooseAgent(settings);
  assertUsable(choice, settings);
  const billing = describeBilling(choice, settings);
  if (billing) tell(billing);
  let { budget, token_budget } = settings;
  return async (prompt, isAnswer) => {
    if ((budget ?? 1) <= 0 || (token_budget ?? 1) <= 0)
      throw new Error('The budget is spent, and nothing was written. Raise it, and try again.');
    tell(`Asking ${choice.tool === 'command' ? 'the agent' : choice.tool}…`);
    const question = { prompt, cwd, role: 'plan', settings: { ...settings, budget, token_budget } } as const;
    const { finalText, resultText, trouble, usage } = await askAgent(choice, question);
    if (trouble) throw new Error(`Nothing was written. ${trouble.message}`);
    budget &&= budget - (usage.costUsd ?? 0);
    token_budget &&= token_budget - (usage.tokens ?? 0);
    return isAnswer?.(resultText ?? '') ? (resultText as string) : finalText;
  };
}
