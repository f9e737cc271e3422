import prettyMs from 'pretty-ms';
import { plural } from '../lib/text.js';
import type { Spending } from '../run/task-state.js';
import type { DiffSize } from './diffs.js';

export interface Cost {
  /** Null is "unknown", which is not 0. */
  costUsd: number | null;
  /** Some agent reported no cost, so `costUsd` is a lower bound. */
  costIsPartial: boolean;
  tokens: number | null;
}

export const toCost = ({ costUsd, tokens, partial }: Spending = {}): Cost => ({
  // Sums of floats gain digits that no agent reported.
  costUsd: costUsd === undefined ? null : Number(costUsd.toFixed(8)),
  costIsPartial: costUsd !== undefined && Boolean(partial),
  tokens: tokens ?? null,
});

export const dollars = (usd: number): string => (usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`);

export function costText({ costUsd, costIsPartial }: Cost): string {
  if (costUsd === null) return 'unknown';
  return costIsPartial ? `at least $${costUsd.toFixed(2)}` : dollars(costUsd);
}

export function tokenText(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  return tokens < 999_950 ? `${(tokens / 1000).toFixed(1)}k` : `${(tokens / 1_000_000).toFixed(1)}M`;
}

export const byteText = (bytes: number): string =>
  bytes < 1_000_000 ? `${Math.ceil(bytes / 1000)} kB` : `${Math.round(bytes / 1_000_000)} MB`;

export function spendingText(cost: Cost, budgetUsd?: number): string {
  const tokens = cost.tokens === null ? '' : `${tokenText(cost.tokens)} tokens, `;
  return `${tokens}cost ${costText(cost)}${budgetUsd === undefined ? '' : ` of ${dollars(budgetUsd)}`}`;
}

export const duration = (ms: number): string =>
  ms < 1000 ? `${(Math.max(0, ms) / 1000).toFixed(1)}s` : prettyMs(ms, { unitCount: 2, secondsDecimalDigits: 0 });

/** `2026-03-01 14:05`, in local time. `Intl` would add tens of milliseconds to each command. */
export function dateTime(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace('T', ' ');
}

export const linesText = ({ added, removed }: Omit<DiffSize, 'files'>): string => `+${added} −${removed}`;

export const sizeText = (size: DiffSize): string =>
  size.files ? `${linesText(size)} in ${plural(size.files, 'file')}` : 'no change';
