import type { Trouble } from '../agents/types.js';
import { plural } from '../support/text.js';
import type { Pause } from './types.js';

export interface Limits {
  turns: number;
  costUsd?: number;
  tokens?: number;
  /** A provider that asks for a longer wait pauses the task. */
  longestWaitMs?: number;
}

export const pauseFor = (trouble: Trouble): Pause => ({ outcome: 'trouble', summary: trouble.message, trouble });

/** What is unknown in `spent` is NaN. A budget stops the call after the one that passes it. */
export function limitReached(limits: Limits, spent: Record<'turns' | 'tokens' | 'costUsd', number>): Pause | undefined {
  if (spent.turns >= limits.turns)
    return { outcome: 'turns', summary: `Stopped after ${plural(limits.turns, 'turn')}.` };
  for (const kind of ['costUsd', 'tokens'] as const) {
    const budget = limits[kind];
    if (budget && spent[kind] >= budget) return pauseFor({ kind: 'budget', message: 'The budget is spent.' });
    if (budget && Number.isNaN(spent[kind]))
      return pauseFor({
        kind: 'fatal',
        message: 'The budget cannot be kept: what this model uses is unknown. Remove it.',
      });
  }
  return undefined;
}
