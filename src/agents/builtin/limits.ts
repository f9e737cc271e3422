import type { AgentError } from '../types.js';
import { plural } from '../../lib/text.js';
import type { Pause } from './types.js';

export interface SessionLimits {
  turns: number;
  costUsd?: number;
  tokens?: number;
  /** A provider that asks for a longer wait pauses the task. */
  longestWaitMs?: number;
}

export const toPause = (trouble: AgentError): Pause => ({ outcome: 'trouble', summary: trouble.message, trouble });

/** What is unknown in `spent` is NaN. A budget stops the call after the one that passes it. */
export function limitReached(
  limits: SessionLimits,
  spent: Record<'turns' | 'tokens' | 'costUsd', number>,
): Pause | undefined {
  if (spent.turns >= limits.turns)
    return { outcome: 'turns', summary: `Stopped after ${plural(limits.turns, 'turn')}.` };
  for (const kind of ['costUsd', 'tokens'] as const) {
    const budget = limits[kind];
    if (budget && spent[kind] >= budget) return toPause({ kind: 'budget', message: 'The budget is spent.' });
    if (budget && Number.isNaN(spent[kind]))
      return toPause({
        kind: 'fatal',
        message: 'The budget cannot be kept: what this model uses is unknown. Remove it.',
      });
  }
  return undefined;
}
