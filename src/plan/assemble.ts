import { digest, slug } from '../lib/text.js';
import { resolveDependencies, validateOrder } from './dependencies.js';
import { stageByPhase } from './phases.js';
import type { Ticks } from './ticks.js';
import type { Plan, ReadingRules, Records, Task } from './types.js';
import { describeWarnings, type PlanWarning } from './unread-tasks.js';

/** A task as its file gives it: `dependsOn` holds names as they were written, and `wording` the text itself. */
export type Draft = Pick<Task, 'title' | 'line' | 'file' | 'done' | 'wording'> & Partial<Omit<Task, 'key' | 'size'>>;

/** What each format's reader makes of a plan. */
export interface ParsedPlan extends Pick<Plan, 'format' | 'name' | 'branchName' | 'context' | 'prompt'> {
  drafts: Draft[];
  doubts?: PlanWarning[];
  /** What the reader chose, such as Task Master's tag, and has to choose again for every later version of the plan. */
  chosen?: Omit<ReadingRules, 'version'>;
  ticks: Ticks;
  /** As `Plan.withDependencies`, with tasks named by their places in `drafts`. */
  writeDependencies?: (needs: NeededPlaces) => Records;
}

export type NeededPlaces = [task: number, needed: number[]][];

export function assemble(path: string, parsed: ParsedPlan, { version }: ReadingRules): Plan {
  const { drafts, doubts = [], chosen, ticks, writeDependencies, ...about } = parsed;
  const resolved = resolveDependencies(toTasks(drafts));
  const declaresOrder = resolved.some((task) => task.dependsOn.length > 0 || task.stage !== undefined);
  const tasks = declaresOrder ? stageByPhase(resolved) : resolved;
  if (declaresOrder) validateOrder(tasks);
  const doubted = describeWarnings(path, doubts);

  const placeOf = (key: string): number => {
    const index = tasks.findIndex((task) => task.key === key);
    if (index < 0) throw new Error(`${path} has no task with the key ${key}.`);
    return index;
  };
  const withDependencies: Plan['withDependencies'] =
    writeDependencies &&
    ((needs) => writeDependencies([...needs].map(([key, needed]) => [placeOf(key), needed.map(placeOf)])));

  const planOf = (tasks: Task[], ticks: Ticks): Plan => ({
    ...about,
    ...doubted,
    path,
    declaresOrder,
    tasks,
    reading: { version, ...chosen },
    records: ticks.records,
    tick(key) {
      const index = placeOf(key);
      const task = tasks[index] as Task;
      if (task.done) return planOf(tasks, ticks);
      const ticked = tasks.with(index, { ...task, done: true });
      const added = ticks.add(index, ticked);
      return planOf(shiftLines(ticked, index, added.addedLines), added.ticks);
    },
  });
  return { ...planOf(tasks, ticks), withDependencies };
}

const shiftLines = (tasks: Task[], after: number, lines: number): Task[] =>
  lines ? tasks.map((task, index) => (index > after ? { ...task, line: task.line + lines } : task)) : tasks;

/** A single space is left alone, since replacing each with itself is slow in a large plan. */
const UNEVEN_SPACE = /\s{2,}|[^\S ]/g;

function toTasks(drafts: Draft[]): Task[] {
  const unranked = drafts.reduce((last, { priority }) => Math.max(last, (priority ?? -1) + 1), 0);
  const uniqueKey = numberRepeats();
  return drafts.map((draft, index) => ({
    id: draft.id ?? String(index + 1),
    key: uniqueKey(keyOf(draft)),
    title: draft.title,
    line: draft.line,
    file: draft.file,
    done: draft.done,
    priority: draft.priority ?? unranked,
    dependsOn: draft.dependsOn ?? [],
    isOrderImplied: draft.isOrderImplied,
    phase: draft.phase,
    stage: draft.stage,
    optional: draft.optional ?? false,
    isParent: draft.isParent,
    ambiguous: draft.ambiguous ?? false,
    manual: draft.manual ?? false,
    model: draft.model,
    text: draft.text ?? '',
    criteria: draft.criteria ?? [],
    closes: draft.closes ?? [],
    commands: draft.commands ?? [],
    wording: digest(draft.wording.replace(UNEVEN_SPACE, ' ').trim(), 16),
    size: draft.wording.length,
  }));
}

const isSafeName = (id: string): boolean =>
  id.length <= 40 && /^[a-z\d]+(?:[._-][a-z\d]+)*$/i.test(id) && !/\.lock$/i.test(id);

function keyOf({ id, title }: Draft): string {
  if (id !== undefined && isSafeName(id)) return id;
  const name = (id ?? title).normalize();
  return `${slug(name, 30) || 'task'}-${digest(name)}`;
}

/** Ignores case, as some disks do. No other key holds `--`, so a numbered one is never taken. */
function numberRepeats(): (key: string) => string {
  const counts = new Map<string, number>();
  return (key) => {
    const count = (counts.get(key.toLowerCase()) ?? 0) + 1;
    counts.set(key.toLowerCase(), count);
    return count > 1 ? `${key}--${count}` : key;
  };
}
