// Writes what a tracker holds into a JSON plan. In one that exists, no task's text is changed and no tick is lost.
import { dirname } from 'node:path';
import { applyEdits, modify, parse, type FormattingOptions, type JSONPath } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { UsageError } from '../../../lib/errors.js';
import type { PlainObject } from '../../../lib/is-object.js';
import { matchFieldNames } from '../../../plan/formats/field-aliases.js';
import { taskLists } from '../../../plan/formats/lists.js';
import { detectFormat, diskFiles, loadPlan } from '../../../plan/load.js';
import { Source } from '../../../plan/source.js';
import type { Plan } from '../../../plan/types.js';
import { assertWritable, createFile } from '../new-file.js';
import type { Import, ImportedTask, Tracker } from './imported.js';

export interface Imported {
  added: string[];
  /** Tasks that were open in the plan, and are closed in the tracker. */
  ticked: string[];
  leftOut: string[];
}

export async function importPlan(output: string, tracker: Tracker): Promise<Imported> {
  if (detectFormat(output) !== 'json')
    throw new UsageError(`An import writes JSON. Give --output a name that ends in .json.`);
  assertWritable(dirname(output));
  const before = await loadIfThere(output);
  if (before?.reading.tag) throw new UsageError(`${output} is Task Master's own file. Name another with --output.`);
  const found = await tracker(new Map(before?.tasks.map(({ id, done }) => [id, done])));
  // Asking the tracker takes time, in which a run may tick a task.
  const plan = await loadIfThere(output);
  return { leftOut: found.leftOut, ...(plan ? await update(plan, found) : await create(output, found)) };
}

const loadIfThere = async (path: string): Promise<Plan | undefined> =>
  (await diskFiles.read(path)) ? loadPlan(path) : undefined;

const loadContent = (path: string, content: Buffer): Promise<Plan> =>
  loadPlan(path, { read: async () => content, list: async () => undefined }).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(
      `Nothing was written, as the plan would not be valid. Mend this in the tracker: ${error.message.replace(/^.*?:\d+: /, '')}`,
    );
  });

const asOpen = (task: ImportedTask): object => ({ ...task, passes: false });

async function create(output: string, { name, tasks }: Import): Promise<Omit<Imported, 'leftOut'>> {
  if (tasks.length) {
    const text = `${JSON.stringify({ project: name, userStories: tasks.map(asOpen) }, null, 2)}\n`;
    await loadContent(output, Buffer.from(text));
    if (!createFile(output, text))
      throw new UsageError(`${output} is there, and is no plan file. Name another with --output.`);
  }
  return { added: tasks.map(({ id }) => id), ticked: [] };
}

async function update(plan: Plan, { tasks, closed }: Import): Promise<Omit<Imported, 'leftOut'>> {
  const finished = plan.tasks.filter(({ id, done }) => !done && closed.includes(id));
  const ticked = finished.reduce((current, { key }) => current.tick(key), plan);
  const source = new Source(plan.path, ticked.records.get(plan.path) as Buffer);
  const entries = taskLists(parse(source.text)).find((list) => list.length) ?? [];
  const known = new Set(plan.tasks.map(({ id }) => id));
  const added = tasks.filter(({ id }) => !known.has(id));

  const newLinks = plan.tasks.flatMap(({ id, done }, index) => {
    const { path = [], value } = entries[index] ?? {};
    const [field = 'dependsOn'] = matchFieldNames(value as PlainObject).dependsOn ?? [];
    const needed = done ? [] : (tasks.find((task) => task.id === id)?.dependsOn ?? []);
    return needed.filter((other) => !known.has(other)).map((other): [JSONPath, unknown] => [[...path, field], other]);
  });
  const list = entries.at(-1)?.path.slice(0, -1) ?? [];
  const additions = [...newLinks, ...added.map((task): [JSONPath, unknown] => [list, asOpen(task)])];
  const formattingOptions = layoutOf(source);
  const text = additions.reduce(
    (current, [path, value]) => applyEdits(current, modify(current, [...path, -1], value, { formattingOptions })),
    source.text,
  );

  if (additions.length || finished.length) {
    const content = source.encode(text);
    if (new Source(plan.path, content).text !== text)
      throw new UsageError(`${plan.path} is in an encoding that cannot hold the new text. Save it as UTF-8.`);
    await loadContent(plan.path, content);
    await writeFileAtomic(plan.path, content);
  }
  return { added: added.map(({ id }) => id), ticked: finished.map(({ id }) => id) };
}

function layoutOf({ text, eol }: Source): FormattingOptions {
  const indent = /^[ \t]+(?=\S)/m.exec(text)?.[0] ?? '  ';
  return { eol, insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
}
