import type { Fact } from '../run/events.js';
import type { Ledger } from '../run/ledger.js';
import type { notify } from './notify.js';

/** What is worth telling a person who is not watching, before the run has ended. */
export function occasionOf(fact: Fact, ledger: Ledger): Parameters<typeof notify>[3] | undefined {
  if (fact.type === 'held' && fact.cause === 'limit') {
    return {
      kind: 'limit',
      message: `${fact.tool} is at its usage limit until ${new Date(fact.until).toISOString()}.`,
    };
  }
  const need = needIn(fact);
  return need && 'job' in fact
    ? { kind: 'needs-person', message: `Task ${ledger.tasks.get(fact.task)?.id} ${need}` }
    : undefined;
}

function needIn(fact: Fact): string | undefined {
  if (fact.type === 'asked') return `has a question: ${fact.question}`;
  if (fact.type === 'approval-wanted') return 'has passed its checks and waits for approval.';
  if (fact.type === 'attempt-failed' && fact.final) return `has failed. ${fact.failure.message}`;
  if (fact.type === 'approach-judged' && fact.final) return `has no approved approach. ${fact.reasons}`;
  return undefined;
}
