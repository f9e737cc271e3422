import { ApplicationFailure } from '@temporalio/activity';
import type { Agent } from '../agents/builtin/agent.js';
import type { SessionStep } from '../agents/builtin/types.js';
import { heartbeating } from './heartbeat.js';

/** None takes an argument, so whoever can reach the server can ask for no more than the step that is due anyway. */
export type SessionActivities = Record<'nextStep' | 'callModel' | 'callTool' | 'compact', () => Promise<SessionStep>>;

/** `currentAgent` gives the agent of the task in hand, if there is one. */
export function createSessionActivities(currentAgent: () => Agent | undefined): SessionActivities {
  const perform = (kind: SessionStep['kind']) =>
    heartbeating(async (): Promise<SessionStep> => {
      const next = (await currentAgent()?.perform(kind)) ?? { kind: 'end', entry: 0 };
      if (next.kind !== 'retry') return next;
      // The provider's own words stay out of history: they may quote a key or the prompt.
      const nextRetryDelay = next.notBefore && Math.max(Math.ceil(next.notBefore - Date.now()), 1);
      throw ApplicationFailure.create({ message: 'The model call failed.', type: 'ModelError', nextRetryDelay });
    });
  return {
    nextStep: perform('end'),
    callModel: perform('model'),
    callTool: perform('tool'),
    compact: perform('compact'),
  };
}
