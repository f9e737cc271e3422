import { oneLine, plural } from '../lib/text.js';
import { findPlan } from './find.js';
import { loadPlan } from './load.js';
import { outline } from './order.js';
import type { Plan, Task } from './types.js';
import { refuseFalseFinish } from './unread-tasks.js';
import { findWarnings, type TaskWarning } from './warnings.js';

const MOST_LISTED = 50;
const MOST_NAMED = 8;

type Pointer = Pick<Task, 'id' | 'title' | 'line'>;

/** What `plan check --json` prints. `order` and `warnings` name tasks by their keys. */
export interface PlanCheck extends Pick<
  Plan,
  'path' | 'format' | 'name' | 'branchName' | 'declaresOrder' | 'tasks' | 'doubts'
> {
  total: number;
  done: number;
  next: Pointer | null;
  order: string[];
  width: number;
  warnings: (Omit<TaskWarning, 'tasks'> & { tasks: string[] })[];
}

export async function checkPlan(cwd: string, file?: string): Promise<PlanCheck> {
  const plan = await loadPlan(findPlan(cwd, file));
  refuseFalseFinish(plan);
  const { path, format, name, branchName, declaresOrder, tasks, doubts } = plan;
  const { order, width } = outline(plan);
  const [next] = order;
  const counted = tasks.filter((task) => !task.isParent);
  return {
    total: counted.length,
    done: counted.filter((task) => task.done).length,
    next: next ? { id: next.id, title: next.title, line: next.line } : null,
    path,
    format,
    name,
    branchName,
    declaresOrder,
    width,
    tasks,
    doubts,
    order: order.map(({ key }) => key),
    warnings: findWarnings(plan, order).map((warning) => ({ ...warning, tasks: warning.tasks.map(({ key }) => key) })),
  };
}

export function describeCheck(check: PlanCheck): string {
  const { name, total, done, tasks, order, warnings, doubts } = check;
  const byKey = new Map(tasks.map((task) => [task.key, task]));
  const first = (keys: string[], count: number): Task[] => keys.slice(0, count).flatMap((key) => byKey.get(key) ?? []);
  const rest = (keys: string[], count: number): string[] =>
    keys.length > count ? [`and ${keys.length - count} more`] : [];
  const idOf = (task: Task): string => oneLine(task.id, 30);

  const optional = tasks.filter((task) => task.optional && !task.done).length;
  const listed = first(order, MOST_LISTED);
  const idWidth = Math.max(...listed.map((task) => idOf(task).length));
  const rows = [
    ...listed.map((task) => `${idOf(task).padEnd(idWidth)}  ${oneLine(task.title, 90)}`),
    ...rest(order, MOST_LISTED),
  ];

  const paragraphs = [
    `${oneLine(name, 90)}: ${done} of ${plural(total, 'task')} done${optional ? `, ${optional} optional left out` : ''}`,
    ...(order.length ? [['Order:', ...rows].join('\n  '), describeWidth(check)] : []),
    ...(doubts.length ? [doubts.map((doubt) => `warning: ${doubt}`).join('\n')] : []),
    ...warnings.map(
      ({ message, tasks: keys }) =>
        `warning: ${message}: ${[...first(keys, MOST_NAMED).map(idOf), ...rest(keys, MOST_NAMED)].join(', ')}`,
    ),
  ];
  return paragraphs.join('\n\n');
}

export const describeWidth = ({ declaresOrder, width }: PlanCheck): string =>
  declaresOrder
    ? `Up to ${plural(width, 'task')} can run at once.`
    : 'The plan declares no dependencies, so its tasks land in this order. `ralph-temporal plan order` asks an agent which of them can run at once.';
