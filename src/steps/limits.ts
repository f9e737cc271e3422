import type { Limits } from '../contract.js';
import type { Ledger } from '../run/ledger.js';
import type { Share } from '../run/events.js';
import type { OpenRun } from './open-run.js';

/** For want of a price of the run's own. High for an agent, most of whose tokens are cached. */
const FALLBACK_USD_PER_TOKEN = 3 / 1_000_000;

export function limitsOf(run: OpenRun): Limits {
  const { ledger, settings } = run;
  return {
    parallel: settings.parallel,
    iterationsLeft: settings.max_iterations && settings.max_iterations - ledger.iterations,
    budgetSpent: Object.values(budgetsLeft(run)).some((left) => left !== undefined && left <= 0),
  };
}

export function budgetsLeft({ ledger, settings }: OpenRun): Share {
  const { budget, token_budget: tokens } = settings;
  return {
    budgetUsd: budget && budget - dollarsSpent(ledger),
    budgetTokens: tokens && tokens - (ledger.spent.tokens ?? 0),
  };
}

/** An agent that is cut off reports its tokens but not their cost, which must not count as nothing. */
function dollarsSpent({ spent: { costUsd = 0, tokens = 0, unpricedTokens = 0 } }: Ledger): number {
  const pricedTokens = tokens - unpricedTokens;
  return costUsd + unpricedTokens * (costUsd && pricedTokens ? costUsd / pricedTokens : FALLBACK_USD_PER_TOKEN);
}

/** What the next agent may spend: an equal part, for each free lane, of what no running agent has been promised. */
export function nextShare(run: OpenRun): Share {
  const running = [...run.ledger.records.values()].flatMap(({ running }) => running ?? []);
  const freeLanes = Math.max(1, run.settings.parallel - running.length);
  const left = budgetsLeft(run);
  const shareOf = (budget: keyof Share, least: number): number | undefined => {
    const promised = running.reduce((sum, { share }) => sum + (share?.[budget] ?? 0), 0);
    return left[budget] && Math.max(least, Math.floor((left[budget] - promised) / freeLanes / least + 1e-6) * least);
  };
  const dollars = shareOf('budgetUsd', 0.0001);
  return { budgetUsd: dollars && Number(dollars.toFixed(4)), budgetTokens: shareOf('budgetTokens', 1) };
}
