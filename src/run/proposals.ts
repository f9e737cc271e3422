// Work that agents found. It is known by its title, so that the same idea from two agents is one proposal.
import type { EventOfType } from './events.js';

export interface Proposal {
  /** `P1`, `P2` and so on. */
  id: string;
  /** The key of the task whose agent found it. */
  task: string;
  title: string;
  description: string;
  /** An `accepted` one is added to the plan by the next sync. */
  status: 'open' | 'accepted' | 'added';
  /** The setting `accept_proposals` took it. */
  isUnasked?: boolean;
  /** Why the plan could not take it. */
  refusal?: string;
}

const normalize = (title: string): string =>
  title
    .toLowerCase()
    .replace(/[\s.]+/g, ' ')
    .trim();

export const hasTitle = (items: Iterable<{ title: string }>, title: string): boolean =>
  [...items].some((item) => normalize(item.title) === normalize(title));

export function reduceProposals(
  proposals: readonly Proposal[],
  event: EventOfType<'proposed' | 'accepted' | 'proposal-added' | 'proposal-refused'>,
): readonly Proposal[] {
  if (event.type === 'proposed') {
    const added: Proposal = { ...event.proposal, id: `P${proposals.length + 1}`, task: event.task, status: 'open' };
    return hasTitle(proposals, added.title) ? proposals : [...proposals, added];
  }
  const change = (fields: Partial<Proposal>): Proposal[] =>
    proposals.map((each) => (each.title === event.title && each.status !== 'added' ? { ...each, ...fields } : each));
  switch (event.type) {
    case 'accepted':
      return change({ status: 'accepted', refusal: undefined });
    case 'proposal-added':
      return change({ status: 'added', isUnasked: event.unasked });
    case 'proposal-refused':
      return change({ status: 'open', refusal: event.message });
  }
}

/** Those that the user can still accept. One that they wrote into the plan themselves is not among them. */
export const listOpenProposals = (state: {
  proposals: readonly Proposal[];
  tasks: ReadonlyMap<string, { title: string }>;
}): Proposal[] =>
  state.proposals.filter(({ status, title }) => status === 'open' && !hasTitle(state.tasks.values(), title));
