import type { RunLimits } from '../contract.js';
import type { Settings } from '../lib/config/schema.js';
import type { BudgetSlice } from './event-parts.js';
import { listAgentProcesses, type RunState } from './run-state.js';

/** For want of a price of the run's own. High for an agent, most of whose tokens are cached. */
const FALLBACK_USD_PER_TOKEN = 3 / 1_000_000;

export function computeLimits(state: RunState, settings: Settings): RunLimits {
  return {
    parallel: settings.parallel,
    iterationsLeft: settings.max_iterations && settings.max_iterations - state.iterations,
    budgetSpent: Object.values(budgetsLeft(state, settings)).some((left) => left !== undefined && left <= 0),
  };
}

/** The flags that `resume` needs before another agent can start. */
export function listFlagsToRaise(state: RunState, settings: Settings, atBudget = state.halt?.atBudget): string[] {
  const { budgetUsd, budgetTokens } = budgetsLeft(state, settings);
  const { iterationsLeft = Infinity, budgetSpent } = computeLimits(state, settings);
  // An agent may stop short of a budget, and does not say of which.
  const isSpent = (left?: number): boolean => left !== undefined && (left <= 0 || (Boolean(atBudget) && !budgetSpent));
  return [
    ...(isSpent(budgetUsd) ? ['--budget USD'] : []),
    ...(isSpent(budgetTokens) ? ['--token-budget N'] : []),
    ...(iterationsLeft <= 0 ? ['--max-iterations N'] : []),
  ];
}

export function budgetsLeft(state: RunState, settings: Settings): BudgetSlice {
  const { budget, token_budget: tokens } = settings;
  return {
    budgetUsd: budget && budget - dollarsSpent(state),
    budgetTokens: tokens && tokens - (state.spent.tokens ?? 0),
  };
}

/** An agent that is cut off reports its tokens but not their cost, which must not count as nothing. */
function dollarsSpent({ spent: { costUsd = 0, tokens = 0, unpricedTokens = 0 } }: RunState): number {
  const pricedTokens = tokens - unpricedTokens;
  return costUsd + unpricedTokens * (costUsd && pricedTokens ? costUsd / pricedTokens : FALLBACK_USD_PER_TOKEN);
}

/** What the next agent may spend: an equal part, for each free lane, of what no running agent has been promised. */
export function nextBudgetSlice(state: RunState, settings: Settings): BudgetSlice {
  const running = listAgentProcesses(state);
  const freeLanes = Math.max(1, settings.parallel - running.length);
  const left = budgetsLeft(state, settings);
  const shareOf = (budget: keyof BudgetSlice, least: number): number | undefined => {
    const promised = running.reduce((sum, { share }) => sum + (share?.[budget] ?? 0), 0);
    return left[budget] && Math.max(least, Math.floor((left[budget] - promised) / freeLanes / least + 1e-6) * least);
  };
  const dollars = shareOf('budgetUsd', 0.0001);
  return { budgetUsd: dollars && Number(dollars.toFixed(4)), budgetTokens: shareOf('budgetTokens', 1) };
}
