import type { AgentError, Usage } from '../types.js';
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

/** A budget stops the call after the one that passes it. */
export function limitReached(limits: SessionLimits, spent: Usage & { turns: number }): Pause | undefined {
  if (spent.turns >= limits.turns)
    return { outcome: 'turns', summary: `Stopped after ${plural(limits.turns, 'turn')}.` };
  for (const kind of ['costUsd', 'tokens'] as const) {
    const budget = limits[kind];
    const amount = spent[kind];
    if (!budget) continue;
    if (amount === undefined)
      return toPause({
        kind: 'fatal',
        message: 'The budget cannot be kept: what this model uses is unknown. Remove it.',
      });
    if (amount >= budget) return toPause({ kind: 'budget', message: 'The budget is spent.' });
  }
  return undefined;
}
