import { addSpending, type Spending } from '../../run/task-state.js';
import type { History, Span } from '../attempt-history.js';
import { toCost, type Cost } from '../format.js';

export interface ModelUse extends Cost {
  model: string;
  /** The tasks that it worked on, and those of them that its attempt landed. */
  tasks: number;
  landed: number;
  attempts: number;
}

const UNNAMED = "the agent's default";

/** In the order of first use. Empty if the run named no model. A model's cost includes the reviews that it gave. */
export function listModelUse({ spans, attempts }: History): ModelUse[] {
  const agents = spans.filter(({ step }) => step !== 'check');
  if (!agents.some(({ model }) => model)) return [];
  const authors = [...attempts.values()]
    .flat()
    .flatMap(({ landed, spans }) => (landed && spans.findLast(({ step }) => step === 'implement')) || []);
  const countTasks = (some: Span[]): number => new Set(some.map(({ task }) => task)).size;

  return Array.from(new Set(agents.map(({ model }) => model)), (model) => {
    const own = agents.filter((span) => span.model === model);
    const work = own.filter(({ step, outcome }) => step === 'implement' && outcome !== 'interrupted');
    return {
      model: model ?? UNNAMED,
      tasks: countTasks(work),
      landed: countTasks(authors.filter((span) => span.model === model)),
      // An agent that waits for an earlier task and the one that goes on from it make one attempt.
      attempts: new Set(work.map(({ task, attempt }) => `${attempt} ${task}`)).size,
      ...toCost(own.reduce<Spending>((spent, { usage }) => (usage ? addSpending(spent, usage) : spent), {})),
    };
  });
}
