// JSON and YAML plans have the same shapes, and differ only in their parsers.
import { parse } from 'node:path';
import { oneLine } from '../../support/text.js';
import type { Draft, Reading } from '../assemble.js';
import { limitTasks } from '../limits.js';
import type { Source } from '../source.js';
import { ticksInPlace } from '../ticks.js';
import { isTable, type Table } from '../../support/table.js';
import type { Document, Layout, Path } from './document.js';
import { isText, linesOf, readFields } from './fields.js';
import { findMarker, isDone, ticker, type Marker } from './marker.js';
import { namesIn, valuesOf, type FieldName } from './spellings.js';

interface Entry {
  value: unknown;
  path: Path;
}

export function readStructured(source: Source, { format, data, layoutAt }: Document): Reading {
  const entries = findTasks(data);
  if (!entries) {
    throw source.error(
      undefined,
      'no task list found. Put the tasks in a list named "userStories", "stories" or "tasks".',
    );
  }
  if (!entries.length) throw source.error(undefined, 'the task list is empty. Add a task.');
  limitTasks(source.path, entries.length);

  const commands = planValues(data, 'planCommands').flatMap(linesOf);
  const tasks = entries.map(({ value, path }, index) => readTask(source, value, layoutAt(path), index + 1, commands));
  const markers = tasks.map(({ marker }) => marker);
  const editsFor = ticker(source, markers, format === 'json' ? '"' : '');
  return {
    format,
    name: planValues(data, 'planName').find(isText) ?? parse(source.path).name,
    branchName: planValues(data, 'branch').find(isText)?.trim(),
    drafts: tasks.map(({ draft }) => draft),
    recordPath: source.path,
    ticks: ticksInPlace(source, (index) => editsFor(markers[index] as Marker)),
  };
}

function findTasks(data: unknown): Entry[] | undefined {
  if (Array.isArray(data)) return data.map((value: unknown, index) => ({ value, path: [index] }));
  const phases = listsIn({ value: data, path: [] }, 'phases').flat();
  const lists = listsIn({ value: data, path: [] }, 'list');
  const phased = phases.flatMap((phase) => listsIn(phase, 'list'));
  if (phased.length) lists.push(phased.flat());
  return lists.find((list) => list.length) ?? lists[0];
}

function listsIn({ value: table, path }: Entry, field: FieldName): Entry[][] {
  if (!isTable(table)) return [];
  return (namesIn(table)[field] ?? []).flatMap((name) => {
    const list = table[name] ?? [];
    return Array.isArray(list) ? [list.map((value: unknown, index) => ({ value, path: [...path, name, index] }))] : [];
  });
}

function planValues(data: unknown, field: FieldName): unknown[] {
  if (!isTable(data)) return [];
  const tables = [data, ...valuesOf(data, namesIn(data).about).filter(isTable)];
  return tables.flatMap((table) => valuesOf(table, namesIn(table)[field]));
}

function readTask(
  source: Source,
  task: unknown,
  layout: Layout | undefined,
  position: number,
  planCommands: string[],
): { draft: Draft; marker: Marker } {
  const refusal = (problem: string): Error => source.error(layout?.start, `task ${position}: ${problem}.`);
  if (!isTable(task) || !layout?.slots.length) throw refusal('it has no fields of its own. Give it at least a "title"');
  const names = namesIn(task);
  const fields = readFields(task, refusal, names);
  if (fields.title === undefined) throw refusal('it does not say what to do. Give it a "title"');

  const marker = findMarker(task, names, layout);
  const { flags, status, unclear } = marker;
  if (unclear && (unclear.value || unclear.kind === 'other') && !flags.length && !status)
    throw refusal(`"${oneLine(unclear.name)}" is neither true nor false. Write one of the two`);

  const draft = {
    ...fields,
    title: fields.title,
    commands: [...fields.commands, ...planCommands],
    file: source.path,
    line: source.lineAt(layout.start),
    done: isDone(marker),
    wording: wordingOf(task, [...(names.flag ?? []), ...(names.status ?? [])]),
  };
  return { draft, marker };
}

/** All the text in a task but its markers. Each table is read once, however many YAML aliases lead to it. */
function wordingOf(task: Table, markers: string[]): string {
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
