// How each format writes a task that is added to a plan. The new task copies the look of the last one.
import { basename, join } from 'node:path';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { isPlainObject } from '../../lib/is-object.js';
import { oneLine, slug } from '../../lib/text.js';
import { Source } from '../source.js';
import { applyEdits, type Edit } from '../ticks.js';
import type { Plan, PlanFiles, Task } from '../types.js';
import { matchFieldNames } from './field-aliases.js';
import { parseJsonDocument } from './json.js';
import { taskLists, type ListItem } from './lists.js';
import { parseBlocks } from './markdown.js';
import { parseYamlTable } from './yaml.js';

export interface NewTask {
  title: string;
  description: string;
}

/** The ways to add the task, best first, each as one file's new content. */
export async function listAdditions(plan: Plan, files: PlanFiles, task: NewTask): Promise<[string, Buffer][]> {
  if (plan.format === 'specs') return [newSpec(plan, task)];
  if (plan.format === 'backlog') return [newBacklogTask(plan, task)];
  const source = new Source(plan.path, (await files.read(plan.path)) ?? Buffer.of());
  const edits = { json: addToJson, yaml: addToYaml, markdown: addToMarkdown }[plan.format](source, plan, task);
  return edits.map((edit) => [plan.path, applyEdits(source, [edit])]);
}

const insert = ({ eol }: Source, at: number, text: string): Edit => ({
  start: at,
  end: at,
  text: text.replaceAll('\n', eol),
});

/** The end of the last text before a line. */
const endBefore = (source: Source, line: number): number => {
  const last = source.text.slice(0, source.startOf(line)).trimEnd().length;
  return last + source.text.slice(last).search(/[\r\n]|$/);
};

/** Counts on from the last id: `US-010` after `US-009`. */
function nextId({ tasks }: Plan): string {
  const [, prefix = 'task-', digits = '0'] = /^(.*?)(\d+)\D*$/.exec(tasks.at(-1)?.id ?? '') ?? [];
  const taken = tasks.map(({ id }) => (id.startsWith(prefix) && parseInt(id.slice(prefix.length))) || 0);
  return prefix + String(Math.max(...taken) + 1).padStart(digits.length, '0');
}

function newSpec({ path, tasks }: Plan, { title, description }: NewTask): [string, Buffer] {
  const last = /^\d+/.exec(tasks.findLast(({ id }) => /^\d/.test(id))?.id ?? '')?.[0];
  const number = last && String(Number(last) + 1).padStart(last.length, '0');
  const name = [number, slug(title) || 'task'].filter(Boolean).join('-');
  return [join(path, `${name}.spec.md`), Buffer.from(`${`# ${title}\n\n${description}`.trim()}\n`)];
}

function newBacklogTask(plan: Plan, { title, description }: NewTask): [string, Buffer] {
  const whole = { ...plan, tasks: plan.tasks.map((task) => ({ ...task, id: task.id.replace(/\..*/, '') })) };
  const id = nextId(whole);
  const isLowerCase = /^[a-z]/.test(basename(plan.tasks[0]?.file ?? ''));
  const head = ['---', `id: ${id}`, `title: ${JSON.stringify(title)}`, 'status: To Do', 'dependencies: []', '---'];
  return [
    join(plan.path, `${isLowerCase ? id.toLowerCase() : id} - ${slug(title) || 'task'}.md`),
    Buffer.from(`${[...head, '', '## Description', '', description].join('\n').trim()}\n`),
  ];
}

const findLastItem = (data: unknown): ListItem | undefined =>
  taskLists(data)
    .find((list) => list.length)
    ?.at(-1);

/** The fields of the new task, under the names that `model` has for them. */
function listFields(model: unknown, plan: Plan, task: NewTask, hasNumberIds: boolean): [string, unknown][] {
  const names = isPlainObject(model) ? matchFieldNames(model) : {};
  const after = (read: (task: Task) => number): number => Math.max(...plan.tasks.map(read)) + 1;
  const titleName = names.title?.[0] ?? 'title';
  const isRanked = isPlainObject(model) && /^\d+$/.test(String(model[names.priority?.[0] ?? '']));
  const textName = titleName === (names.description?.[0] ?? 'description') ? 'notes' : names.description?.[0];
  const fields: [string | false | undefined, unknown][] = [
    [names.id?.[0], hasNumberIds ? Number(nextId(plan)) : nextId(plan)],
    [titleName, task.title],
    [Boolean(task.description) && (textName ?? 'description'), task.description],
    [names.criteria?.[0], []],
    [isRanked && names.priority?.[0], after(({ priority }) => priority)],
    [names.stage?.[0], after(({ stage }) => stage ?? 0)],
    [names.dependsOn?.[0], []],
    [names.status?.[0], 'pending'],
    [names.flag?.[0], false],
  ];
  return fields.flatMap(([name, value]) => (name ? [[name, value]] : []));
}

function addToJson(source: Source, plan: Plan, task: NewTask): Edit[] {
  const { data, layoutAt } = parseJsonDocument(source);
  const { tag } = plan.reading;
  const item = findLastItem(tag !== undefined && isPlainObject(data) ? data[tag] : data);
  const path = [...(tag === undefined ? [] : [tag]), ...(item?.path ?? [])];
  const root = parseTree(source.text, [], { allowTrailingComma: true });
  const [node, slots] = [root && findNodeAtLocation(root, path), layoutAt(path)?.slots];
  if (!node || !slots?.[0]) return [];

  /** The line break and the indent before an offset, if it begins its line. */
  const breakBefore = (offset: number): string | undefined =>
    /\n[ \t]*$/.exec(source.text.slice(Math.max(0, offset - 200), offset))?.[0];
  const idName = isPlainObject(item?.value) && matchFieldNames(item.value).id?.[0];
  const hasNumberIds = slots.some(({ name, start }) => name === idName && /\d/.test(source.text.charAt(start)));
  const fields = listFields(item?.value, plan, task, hasNumberIds).map(
    ([name, value]) => `${JSON.stringify(name)}: ${JSON.stringify(value)}`,
  );
  const end = node.offset + node.length;
  const [inner, closing] = [breakBefore(slots[0].nameStart) ?? ' ', breakBefore(end - 1) ?? ' '];
  return [insert(source, end, `,${breakBefore(node.offset) ?? ' '}{${inner}${fields.join(`,${inner}`)}${closing}}`)];
}

function addToYaml(source: Source, plan: Plan, task: NewTask): Edit[] {
  const lines = source.text.split(/\r\n?|\n/);
  const dashAt = lines.slice(0, plan.tasks.at(-1)?.line).findLastIndex((line) => /^ *-( |$)/.test(line));
  const indent = lines[dashAt]?.indexOf('-');
  if (indent === undefined) return [];
  const next = lines.findIndex((line, at) => at > dashAt && line.trim() && line.search(/\S/) <= indent);
  const model = findLastItem(parseYamlTable(source, source.spaced).data)?.value;
  const fields = listFields(model, plan, task, /^[1-9]\d*$/.test(nextId(plan))).map(
    ([name, value]) => `${name}: ${JSON.stringify(value)}`,
  );
  const lead = `\n${' '.repeat(indent)}`;
  return [
    insert(source, endBefore(source, (next < 0 ? lines.length : next) + 1), `${lead}- ${fields.join(`${lead}  `)}`),
  ];
}

/** After the last task that is not optional, or else in a section of its own. */
function addToMarkdown(source: Source, plan: Plan, { title, description }: NewTask): Edit[] {
  const blocks = parseBlocks(source);
  // On one line and with no mark at its start, the description cannot become a heading or a box.
  const text = oneLine(description).replace(/^(?:[\s#>*+~<`[\]-]|\d+[.)] )+/, '');
  const box = (marker: string): string => `${marker}[ ] ${title}${text && `\n${' '.repeat(marker.length)}${text}`}`;
  const atEnd = insert(source, endBefore(source, Infinity), `\n\n## Added tasks\n\n${box('- ')}`);

  const line = plan.tasks.findLast(({ optional }) => !optional)?.line;
  let last = blocks.find((block) => block.line === line);
  while (last?.parent) last = last.parent;
  if (!last) return [atEnd];
  const { level, line: from } = last;
  if (!level) {
    const marker = /^ *(?:[-*+]|\d+[.)]) +/.exec(source.text.slice(source.startOf(from)))?.[0] ?? '- ';
    const counted = marker.replace(/\d+/, (number) => String(Number(number) + 1));
    return [insert(source, endBefore(source, last.endLine), `\n${box(counted)}`), atEnd];
  }
  const next = blocks.find((block) => block.line > from && block.level !== undefined && block.level <= level);
  const id = nextId(plan);
  const word = /^(?:task|iteration|(?:user )?story) /i.exec(last.text)?.[0] ?? '';
  const label = word || !/^\d/.test(id) ? `${word}${id}:` : `${id}.`;
  const section = [`${'#'.repeat(level)} ${label} ${title}`, text, '- [ ] Done'].filter(Boolean).join('\n\n');
  return [insert(source, endBefore(source, next?.line ?? Infinity), `\n\n${section}`), atEnd];
}
