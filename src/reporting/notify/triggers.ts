import type { EventBody } from '../../run/events.js';
import type { RunState } from '../../run/run-state.js';
import type { Trigger } from './message.js';

/** What is worth telling a person who is not watching, before the run has ended. */
export function findTrigger(event: EventBody, state: RunState): Trigger | undefined {
  if (event.type === 'held' && event.cause === 'limit') {
    return {
      kind: 'limit',
      message: `${event.tool} is at its usage limit until ${new Date(event.until).toISOString()}.`,
    };
  }
  const need = describeNeed(event);
  return need && 'job' in event
    ? { kind: 'needs-person', message: `Task ${state.tasks.get(event.task)?.id} ${need}` }
    : undefined;
}

function describeNeed(event: EventBody): string | undefined {
  if (event.type === 'asked') return `has a question: ${event.question}`;
  if (event.type === 'stuck') return `needs a person. ${event.failure.message}`;
  if (event.type === 'approval-wanted') return 'has passed its checks and waits for approval.';
  if (event.type === 'attempt-failed' && event.final) return `has failed. ${event.failure.message}`;
  if (event.type === 'approach-judged' && event.final) return `has no approved approach. ${event.reasons}`;
  return undefined;
}
