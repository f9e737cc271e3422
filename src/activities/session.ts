import { ApplicationFailure } from '@temporalio/activity';
import type { Agent } from '../builtin/agent.js';
import type { Step } from '../builtin/types.js';
import { heartbeating } from './heartbeat.js';

/** None takes an argument, so whoever can reach the server can ask for no more than the step that is due anyway. */
export type SessionActivities = Record<'nextStep' | 'callModel' | 'callTool' | 'compact', () => Promise<Step>>;

/** `atWork` gives the agent of the task in hand, if there is one. */
export function createSessionActivities(atWork: () => Agent | undefined): SessionActivities {
  const perform = (kind: Step['kind']) =>
    heartbeating(async (): Promise<Step> => {
      const next = (await atWork()?.perform(kind)) ?? { kind: 'end', entry: 0 };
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
