// Task Master's tasks.json: a list of tasks for each tag, whose subtasks are steps.
import { basename, dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { decode } from '../../lib/encoding.js';
import { isPlainObject, type PlainObject } from '../../lib/is-object.js';
import { oneLine } from '../../lib/text.js';
import type { ParsedPlan } from '../assemble.js';
import type { Source } from '../source.js';
import type { Edit } from '../ticks.js';
import type { PlanFiles } from '../types.js';
import type { Document, Path } from './document.js';
import { saysDone, SET_ASIDE_STATUS } from './field-aliases.js';
import { isText, toLines } from './fields.js';
import { readStructured } from './structured.js';

const DEFAULT_TAG = 'master';
/** Task Master's own bookkeeping, which says nothing about the work. */
const BOOKKEEPING_FIELDS = ['updatedAt', 'complexity', 'recommendedSubtasks', 'expansionPrompt'];

type Tag = PlainObject & { tasks: unknown[] };

const isTag = (value: unknown): value is Tag => isPlainObject(value) && Array.isArray(value.tasks);
const subtasksOf = (task: unknown): unknown[] =>
  isPlainObject(task) && Array.isArray(task.subtasks) ? task.subtasks : [];
const statusOf = (task: unknown): string => (isPlainObject(task) && isText(task.status) ? task.status : '');

/** Undefined for a JSON file that is not Task Master's. Its older files have one list, and no tags. */
export async function readTaskMaster(
  source: Source,
  document: Document,
  files: PlanFiles,
  pinned?: string,
): Promise<ParsedPlan | undefined> {
  const { data, layoutAt } = document;
  if (!isPlainObject(data)) return undefined;
  const tags = Object.keys(data).filter((name) => isTag(data[name]));
  const isInItsFolder = /(^|\/)\.taskmaster\//.test(source.path);
  const isTagged =
    tags.includes(DEFAULT_TAG) ||
    (tags.length > 0 && (isInItsFolder || (basename(source.path) === 'tasks.json' && !isTag(data))));
  const tag = isTagged ? (pinned ?? (await currentTag(source.path, tags, files))) : undefined;
  const list = tag === undefined ? data : data[tag];
  if (tag !== undefined && !(isTag(list) && list.tasks.length)) {
    const problem = `the tag "${oneLine(tag, 60)}" has no tasks. The tags are ${oneLine(tags.join(', '), 200)}.`;
    throw source.error(undefined, `${problem} Choose one with \`task-master use-tag NAME\`.`);
  }
  if (!isTag(list) || !(isTagged || isInItsFolder || isEarlyTaskMasterFile(source.path, list))) return undefined;

  const root: Path = tag === undefined ? [] : [tag];
  const ids = new Set(list.tasks.map((task) => isPlainObject(task) && task.id));
  const tasks = list.tasks.map((task) => (isPlainObject(task) ? asPlainTask(task, ids) : task));
  const about = isPlainObject(list.metadata) ? list.metadata : {};
  const tickSteps = (index: number): Edit[] =>
    subtasksOf(list.tasks[index]).flatMap((step, at) => {
      const slot = layoutAt([...root, 'tasks', index, 'subtasks', at])?.slots.findLast(({ name }) => name === 'status');
      const isOver = saysDone(statusOf(step)) || SET_ASIDE_STATUS.test(statusOf(step));
      return slot && !isOver ? { start: slot.start, end: slot.end, text: '"done"' } : [];
    });
  const plain = { description: about.description ?? null, tasks };
  const parsed = readStructured(
    source,
    { ...document, data: plain, layoutAt: (path) => layoutAt([...root, ...path]) },
    tickSteps,
  );
  return {
    ...parsed,
    name: tag && tag !== DEFAULT_TAG ? tag : parsed.name,
    chosen: { tag },
    drafts: parsed.drafts.map((draft, index) => ({
      ...draft,
      ...stepsOf(list.tasks[index] as PlainObject, draft.text),
    })),
  };
}

/** Its first versions wrote `tasks/tasks.json`. Other tools use that name too, but not these fields. */
const isEarlyTaskMasterFile = (path: string, list: Tag): boolean =>
  basename(path) === 'tasks.json' &&
  Object.keys(list).every((name) => ['tasks', 'meta', 'metadata'].includes(name)) &&
  list.tasks.some((task) => isPlainObject(task) && 'testStrategy' in task);

/** As Task Master chooses: the tag in use, else the configured one. A file with one tag leaves no choice. */
async function currentTag(path: string, tags: string[], files: PlanFiles): Promise<string> {
  const read = async (name: string): Promise<PlainObject> => {
    const content = await files.read(join(dirname(path), '..', name));
    const data: unknown = content && parse(decode(content).text);
    return isPlainObject(data) ? data : {};
  };
  const [{ currentTag }, { global }] = await Promise.all([read('state.json'), read('config.json')]);
  const candidates = [tags.length === 1 && tags[0], currentTag, isPlainObject(global) && global.defaultTag];
  return candidates.find(isText) ?? DEFAULT_TAG;
}

/** Without what a tick changes in the subtasks. To need the subtask `3.2` is to need task 3. */
function asPlainTask(task: PlainObject, ids: Set<unknown>): PlainObject {
  const needed = [task.dependencies ?? []]
    .flat()
    .map((id: unknown) => (isText(id) && !ids.has(id) ? id.split('.')[0] : id));
  return {
    ...Object.fromEntries(Object.entries(task).filter(([name]) => !BOOKKEEPING_FIELDS.includes(name))),
    // A task that is over may name one that was removed since.
    dependencies: needed.filter((id) => id !== task.id && (ids.has(id) || !saysDone(statusOf(task)))),
    subtasks: subtasksOf(task).map((step) => {
      if (!isPlainObject(step)) return step;
      const { title = null, description = null, details = null, testStrategy = null } = step;
      return { title, description, details, testStrategy };
    }),
  };
}

function stepsOf(task: PlainObject, text = ''): { text: string; criteria: string[] } {
  const titles = (isMeant: (status: string) => boolean): string[] =>
    subtasksOf(task)
      .filter((step) => isMeant(statusOf(step)))
      .map((step) => (isPlainObject(step) ? step.title : step))
      .filter(isText);
  const told = (label: string, steps: string[]): string[] => (steps.length ? [`${label}: ${steps.join('; ')}`] : []);
  const isDropped = (status: string): boolean => SET_ASIDE_STATUS.test(status);
  return {
    text: [
      text,
      ...told('Subtasks that are done already', titles(saysDone)),
      ...told('Subtasks to leave out', titles(isDropped)),
    ].join('\n'),
    criteria: [...titles((status) => !isDropped(status)), ...toLines(task.testStrategy)],
  };
}
