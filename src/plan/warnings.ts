import { wantedTasks, type OrderOptions } from './order.js';
import type { Plan, Task } from './types.js';

const MOST_CRITERIA = 12;
const MOST_CHARACTERS = 6000;

export interface TaskWarning {
  kind: 'oversized' | 'no-criteria' | 'repeated-id' | 'blocked';
  message: string;
  tasks: Task[];
}

/** What makes a valid plan likely to go badly. `order` is the plan's outline. */
export function findWarnings(plan: Plan, order: Task[], options: OrderOptions = {}): TaskWarning[] {
  const open = wantedTasks(plan, options);
  const ordered = new Set(order);
  const firstWithId = new Map(plan.tasks.toReversed().map((task) => [task.id, task]));
  const warnings: TaskWarning[] = [
    {
      kind: 'oversized',
      message: `Likely too large for one attempt (over ${MOST_CRITERIA} criteria or ${MOST_CHARACTERS} characters). Split`,
      tasks: open.filter((task) => task.criteria.length > MOST_CRITERIA || task.size > MOST_CHARACTERS),
    },
    {
      kind: 'no-criteria',
      message: 'No acceptance criteria. Say how to tell that the work is done for',
      tasks: open.filter((task) => !task.criteria.length),
    },
    {
      kind: 'repeated-id',
      message: 'An earlier task has the same id. Rename',
      tasks: open.filter((task) => firstWithId.get(task.id) !== task),
    },
    {
      kind: 'blocked',
      message: 'Waiting for an optional task, which runs only with optional_tasks. A run would leave out',
      tasks: open.filter((task) => !ordered.has(task)),
    },
  ];
  return warnings.filter(({ tasks }) => tasks.length);
}
