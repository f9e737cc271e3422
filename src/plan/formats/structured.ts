// JSON and YAML plans have the same shapes, and differ only in their parsers.
import { parse } from 'node:path';
import { isPlainObject, type PlainObject } from '../../lib/is-object.js';
import { oneLine } from '../../lib/text.js';
import type { Draft, ParsedPlan } from '../assemble.js';
import { limitTasks } from '../limits.js';
import type { Source } from '../source.js';
import { applyEdits, ticksInPlace, type Edit } from '../ticks.js';
import type { PlanWarning } from '../unread-tasks.js';
import { dependenciesEdit, findDependencyField, referencesTo } from './dependency-field.js';
import type { Document, Layout } from './document.js';
import { createTickEditor, findMarker, isDone, type Marker } from './done-field.js';
import { matchFieldNames, readValues, type FieldName } from './field-aliases.js';
import { isOptional, isText, readFields, toLines } from './fields.js';
import { readTexts, taskLists, type ListItem } from './lists.js';
import { planContext, taskText } from './prose.js';

/** `moreEdits` gives what else a tick of the task at an index changes. */
export function readStructured(
  source: Source,
  { format, data, layoutAt }: Document,
  moreEdits: (index: number) => Edit[] = () => [],
): ParsedPlan {
  const lists = taskLists(data);
  const entries = lists.find((list) => list.length) ?? lists[0];
  if (!entries) {
    throw source.error(
      undefined,
      'no task list found. Put the tasks in a list named "userStories", "stories" or "tasks".',
    );
  }
  if (!entries.length) throw source.error(undefined, 'the task list is empty. Add a task.');
  limitTasks(source.path, entries.length);

  const commands = planValues(data, 'planCommands').flatMap(toLines);
  const tasks = entries.map(({ value, path }, index) => readTask(source, value, layoutAt(path), index + 1, commands));
  const markers = tasks.map(({ marker }) => marker);
  const quote = format === 'json' ? '"' : '';
  const editsFor = createTickEditor(source, markers, quote);
  return {
    format,
    name: planValues(data, 'planName').find(isText) ?? parse(source.path).name,
    branchName: planValues(data, 'branch').find(isText)?.trim(),
    context: planContext(data),
    drafts: tasks.map(({ draft }, index) => ({ ...draft, phase: entries[index]?.phase })),
    doubts: lists.flatMap((list) => (list === entries ? [] : unreadTasks(source, layoutAt, list, entries))),
    ticks: ticksInPlace(source, (index) => [...editsFor(markers[index] as Marker), ...moreEdits(index)]),
    writeDependencies(needs) {
      const layouts = markers.map(({ layout }) => layout);
      const names = referencesTo(tasks.map(({ draft, marker }) => ({ draft, source, layout: marker.layout })));
      const field = quote + (layouts.map(findDependencyField).find(Boolean)?.name ?? 'dependsOn') + quote;
      const edits = needs.map(([index, needed]) =>
        dependenciesEdit(
          source,
          layouts[index] as Layout,
          field,
          needed.map((place) => names[place] as string),
        ),
      );
      return new Map([[source.path, applyEdits(source, edits)]]);
    },
  };
}

/** The first open task in a list that is not read. A title that is also in the list that is read is no loss. */
function unreadTasks(
  source: Source,
  layoutAt: Document['layoutAt'],
  list: ListItem[],
  read: ListItem[],
): PlanWarning[] {
  const known = new Set(read.map((entry) => readTexts(entry, 'title')[0]));
  const nameOf = (entries: ListItem[]): string => `"${oneLine(String(entries[0]?.path[0]), 30)}"`;
  for (const entry of list) {
    const [{ value, path }, [title]] = [entry, readTexts(entry, 'title')];
    const layout = layoutAt(path);
    if (!isPlainObject(value) || !layout || !title || known.has(title)) continue;
    const names = matchFieldNames(value);
    if (isDone(findMarker(value, names, layout)) || isOptional(value, names)) continue;
    const message = `${nameOf(list)} has open tasks, but only ${nameOf(read)} is read. Move all tasks into one list.`;
    return [{ line: source.lineAt(layout.start), message, isLost: true }];
  }
  return [];
}

function planValues(data: unknown, field: FieldName): unknown[] {
  if (!isPlainObject(data)) return [];
  const tables = [data, ...readValues(data, matchFieldNames(data).about).filter(isPlainObject)];
  return tables.flatMap((table) => readValues(table, matchFieldNames(table)[field]));
}

function readTask(
  source: Source,
  task: unknown,
  layout: Layout | undefined,
  position: number,
  planCommands: string[],
): { draft: Draft; marker: Marker } {
  const refusal = (problem: string): Error => source.error(layout?.start, `task ${position}: ${problem}.`);
  if (!isPlainObject(task) || !layout?.slots.length)
    throw refusal('it has no fields of its own. Give it at least a "title"');
  const names = matchFieldNames(task);
  const fields = readFields(task, refusal, names);
  if (fields.title === undefined) throw refusal('it does not say what to do. Give it a "title"');

  const marker = findMarker(task, names, layout);
  const { flags, status, unclear } = marker;
  if (unclear && (unclear.value || unclear.kind === 'other') && !flags.length && !status)
    throw refusal(`"${oneLine(unclear.name)}" is neither true nor false. Write one of the two`);

  const draft = {
    ...fields,
    title: fields.title,
    text: taskText(task, names, fields.title),
    commands: [...fields.commands, ...planCommands],
    file: source.path,
    line: source.lineAt(layout.start),
    done: isDone(marker),
    wording: wordingOf(
      task,
      [names.flag, names.lastFlag, names.status].flatMap((spellings) => spellings ?? []),
    ),
  };
  return { draft, marker };
}

/** All the text in a task but its markers. Each table is read once, however many YAML aliases lead to it. */
function wordingOf(task: PlainObject, markers: string[]): string {
  const values = new Set(
    Object.keys(task)
      .filter((name) => !markers.includes(name))
      .sort()
      .map((name) => task[name]),
  );
  for (const value of values)
    if (typeof value === 'object' && value) Object.values(value).forEach((item) => values.add(item));
  return [...values].filter(isText).join('\n');
}
