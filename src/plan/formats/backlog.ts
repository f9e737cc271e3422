// Backlog.md's task folder: one Markdown file to a task, whose front matter holds its status.
import { basename, dirname, join } from 'node:path';
import { isPlainObject, type PlainObject } from '../../lib/is-object.js';
import { oneLine } from '../../lib/text.js';
import type { Draft, ParsedPlan } from '../assemble.js';
import { linkSubtasks } from '../graph.js';
import { limitBytes, limitTasks } from '../limits.js';
import { emptyFolderError, Source } from '../source.js';
import { applyEdits, type Edit, type Ticks } from '../ticks.js';
import type { PlanFiles, ReadingRules, Records } from '../types.js';
import type { PlanWarning } from '../unread-tasks.js';
import { addField } from './add-field.js';
import { frontMatterWithDependencies } from './dependency-field.js';
import type { Layout } from './document.js';
import { MANUAL_WORD, saysDone, SET_ASIDE_STATUS } from './field-aliases.js';
import { isText, readFields, toLines } from './fields.js';
import { inNameOrder, isBacklogName } from './file-names.js';
import { findFrontMatter } from './front-matter.js';
import { parseYamlTable } from './yaml.js';

const CRITERIA = /^## +Acceptance Criteria.*([^]*?)(?=^## |(?![^]))/im;
const CRITERION = /^ {0,3}[-*] +(?:\[[ xX]\] +)?(?:#\d+ +)?(\S.*)/gm;
const SECTION_MARK = /^<!-- [A-Z_:]+:(?:BEGIN|END) -->\r?\n?/gm;
const LATER_THAN_DONE = /^\W*(archived?|released|deployed|published|live|accepted)$/i;

interface BacklogTask {
  draft: Draft & { id: string; dependsOn: string[] };
  source: Source;
  layout: Layout;
  parent?: string;
  ordinal: number;
}

export async function readBacklog(
  folder: string,
  entries: string[],
  files: PlanFiles,
  reading: ReadingRules,
): Promise<ParsedPlan> {
  const names = entries.filter(isBacklogName);
  limitTasks(folder, names.length);
  const config = await readConfig(dirname(folder), files);
  const doneStatuses = reading.doneStatuses ?? findDoneStatuses(toLines(config.statuses));
  const found: BacklogTask[] = [];
  const doubts: PlanWarning[] = [];
  let bytes = 0;
  for (const name of names) {
    const file = join(folder, name);
    const content = (await files.read(file)) ?? Buffer.alloc(0);
    limitBytes(folder, (bytes += content.length));
    const task = readTask(new Source(file, content), doneStatuses);
    if (task) found.push(task);
    else
      doubts.push({ file, line: 1, message: 'this file is no task. Give it front matter with an "id" and a "title".' });
  }
  if (!found.length) throw emptyFolderError(folder);
  const tasks = inNameOrder(found, ({ draft }) => draft.id).sort((a, b) => a.ordinal - b.ordinal);

  const ids = new Map(tasks.map(({ draft }) => [numberOf(draft.id), draft.id]));
  const linked = tasks.map(({ draft, parent }) => ({
    id: draft.id,
    dependsOn: draft.dependsOn.flatMap((name) => ids.get(numberOf(name)) ?? []),
    parent: parent && ids.get(numberOf(parent)),
  }));
  const needs = linkSubtasks(linked);
  const ticksOf = (records: Records): Ticks => ({
    records,
    add(index) {
      const task = tasks[index] as BacklogTask;
      const content = applyEdits(task.source, [statusEdit(task, doneStatuses[0] as string)]);
      return { ticks: ticksOf(new Map(records).set(task.source.path, content)), addedLines: 0 };
    },
  });
  return {
    format: 'backlog',
    name: [config.project_name].find(isText) ?? 'backlog',
    context: toLines(config.definition_of_done)
      .map((line) => `Done means: ${line}`)
      .join('\n'),
    chosen: { doneStatuses },
    drafts: tasks.map(({ draft }) => ({ ...draft, dependsOn: needs.get(draft.id) })),
    doubts: [
      ...doubts,
      ...(await findSubfolders(folder, entries, files)),
      ...(await findMissing(folder, tasks, files)),
    ],
    ticks: ticksOf(new Map(tasks.map(({ source }) => [source.path, source.content]))),
    writeDependencies: (needed) => frontMatterWithDependencies(tasks, needed, 'dependencies'),
  };
}

async function readConfig(home: string, files: PlanFiles): Promise<PlainObject> {
  for (const path of ['config.yml', 'config.yaml', '../backlog.config.yml'].map((name) => join(home, name))) {
    const content = path.startsWith('../') ? undefined : await files.read(path);
    if (!content) continue;
    const source = new Source(path, content);
    const { data } = parseYamlTable(source, withoutMentions(source.spaced));
    return isPlainObject(data) ? data : {};
  }
  return {};
}

/**
 * A project names its own statuses, in order. Where none sounds done, the last one is.
 * One that comes after it need not be done too, since people add `Blocked` or `On Hold` at the end.
 */
function findDoneStatuses(statuses: string[]): string[] {
  const kept = statuses.filter((status) => !SET_ASIDE_STATUS.test(status));
  const places = [kept.findIndex((status) => /^done$/i.test(status)), kept.findLastIndex(saysDone)];
  const [done = 'Done', ...later] = kept.slice(places.find((place) => place >= 0) ?? -1);
  return [done, ...later.filter((status) => saysDone(status) || LATER_THAN_DONE.test(status))];
}

/** Backlog.md takes `assignee: @ann`, which YAML does not. Offsets stay the same. */
const withoutMentions = (yaml: string): string =>
  yaml.replace(/^(?:(?:default_)?(?:assignee|reporter):.*| *- +@.*)/gm, (line) => line.replaceAll('@', ' '));

/** `task-7`, `TASK-007` and `7` are one task, as is `back-7` once a project has changed its prefix. `draft-7` is another. */
const numberOf = (id: string): string =>
  id
    .replace(/^(?!draft-)\D+/i, '')
    .replace(/\b0+(?=\d)/g, '')
    .toLowerCase() || id;

function readTask(source: Source, doneStatuses: string[]): BacklogTask | undefined {
  source.refuseConflicts((line) => source.text.slice(0, source.startOf(line)).split('```').length % 2 === 0);
  const frontMatter = findFrontMatter(source);
  if (!frontMatter) return undefined;
  const { data, layout } = parseYamlTable(source, withoutMentions(source.spaced.slice(0, frontMatter.end)));
  if (!isPlainObject(data) || !layout) return undefined;
  const { id, title, ...fields } = readFields(data, (problem) => source.error(0, `front matter: ${problem}.`));
  if (!id || !title) return undefined;

  const status = isText(data.status) ? data.status.trim() : '';
  const text = source.text.slice(frontMatter.after).replace(SECTION_MARK, '').trim();
  const isListed = doneStatuses.some((done) => done.toLowerCase() === status.toLowerCase());
  const draft = {
    ...fields,
    id,
    title,
    text,
    file: source.path,
    line: 1,
    done: isListed || /^(done|completed?)$/i.test(status),
    manual:
      fields.manual || [data.labels, data.assignee].flatMap(toLines).some((word) => MANUAL_WORD.test(word.trim())),
    criteria: Array.from((CRITERIA.exec(text)?.[1] ?? '').matchAll(CRITERION), (match) => match[1] as string),
    wording: `${title}\n${text.replace(/\[[xX]\]/g, '[ ]')}`,
  };
  const ordinal =
    isText(data.ordinal) && Number.isFinite(Number(data.ordinal)) ? Number(data.ordinal) : Number.MAX_VALUE;
  return { draft, source, layout, ordinal, parent: [data.parent_task_id].find(isText) };
}

function statusEdit({ source, layout }: BacklogTask, status: string): Edit {
  const slot = layout.slots.findLast(({ name }) => name === 'status');
  const isPlain = /^\p{L}[\p{L}\d ]*$/u.test(status);
  if (!slot) return addField(source, layout, `status: ${isPlain ? status : JSON.stringify(status)}`);
  const quote = /^["']?/.exec(source.text.slice(slot.start, slot.end))?.[0] ?? '';
  const gap = slot.start === slot.end ? ' ' : '';
  return { start: slot.start, end: slot.end, text: gap + (isPlain ? quote + status + quote : JSON.stringify(status)) };
}

/** Backlog.md moves tasks that are over out of the folder, and leaves their ids in the others. */
async function findMissing(folder: string, tasks: BacklogTask[], files: PlanFiles): Promise<PlanWarning[]> {
  const moved = await Promise.all(
    ['completed', 'archive/tasks'].map((name) => files.list(join(dirname(folder), name))),
  );
  const movedIds = moved.flatMap((names) => names ?? []).map((name) => basename(name, '.md').split(' ')[0] as string);
  const known = new Set([...movedIds, ...tasks.map(({ draft }) => draft.id)].map(numberOf));
  return tasks
    .filter(({ draft }) => !draft.done)
    .flatMap(({ draft: { file, dependsOn } }) =>
      dependsOn
        .filter((name) => !known.has(numberOf(name)))
        .map((name) => ({
          file,
          line: 1,
          message: `its dependency "${oneLine(name, 60)}" is not in the backlog, and is not waited for. Correct or remove it.`,
        })),
    );
}

/** Backlog.md itself reads no subfolder, but some projects sort their tasks into them. */
async function findSubfolders(folder: string, entries: string[], files: PlanFiles): Promise<PlanWarning[]> {
  const others = entries
    .filter((name) => !isBacklogName(name) && !name.startsWith('.'))
    .map((name) => join(folder, name));
  const listings = await Promise.all(others.map((path) => files.list(path)));
  return others
    .filter((_, index) => listings[index]?.length)
    .map((file) => ({
      file,
      line: 1,
      message: 'tasks in this folder are not read. Move them up, or name it as the plan.',
    }));
}
