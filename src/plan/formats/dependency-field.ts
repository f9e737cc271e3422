// Writes dependencies into a JSON or YAML task, in the plan's own spelling.
import type { Draft, NeededPlaces } from '../assemble.js';
import { groupBy } from '../graph.js';
import type { Source } from '../source.js';
import { applyEdits, type Edit } from '../ticks.js';
import type { Records } from '../types.js';
import { addField } from './add-field.js';
import type { Layout, Slot } from './document.js';
import { matchFieldNames, type FieldName } from './field-aliases.js';
import { findFrontMatter } from './front-matter.js';

interface WrittenTask {
  draft: Draft;
  source: Source;
  layout?: Layout;
}

function findField({ slots }: Layout, field: FieldName): Slot | undefined {
  const [name] = matchFieldNames(Object.fromEntries(slots.map((slot) => [slot.name, slot])))[field] ?? [];
  return slots.findLast((slot) => slot.name === name);
}

export const findDependencyField = (layout: Layout): Slot | undefined => findField(layout, 'dependsOn');

/** How a list names each task: by its id as that is written, so that a number stays one, or else by its title. */
export function referencesTo(tasks: WrittenTask[]): string[] {
  const byId = groupBy(tasks, ({ draft }) => [draft.id]);
  return tasks.map(({ draft: { id, title }, source, layout }) => {
    if (id === undefined || byId.get(id)?.length !== 1) return JSON.stringify(title);
    const slot = layout && findField(layout, 'id');
    return slot && /^[\w.-]+$/.test(id) && source.text.slice(slot.start, slot.end) === id ? id : JSON.stringify(id);
  });
}

/** Fills the task's own empty field, or adds one called `field`. */
export function dependenciesEdit(source: Source, layout: Layout, field: string, names: string[]): Edit {
  const list = `[${names.join(', ')}]`;
  const slot = findDependencyField(layout);
  if (!slot) return addField(source, layout, `${field}: ${list}`);
  if (slot.start >= 0)
    return { ...slot, text: source.text[slot.start - 1] === ':' && slot.start === slot.end ? ` ${list}` : list };
  const [, lead, value = ''] = /^([^:]*:\s*)(\[[^\]]*\])/.exec(source.text.slice(slot.nameStart)) ?? [];
  if (!lead) throw source.error(slot.nameStart, `"${slot.name}" cannot be filled in as it stands. Write [] there.`);
  const start = slot.nameStart + lead.length;
  return { start, end: start + value.length, text: list };
}

/** For a folder with one file to a task. A file without front matter gets some. */
export function frontMatterWithDependencies(tasks: WrittenTask[], needs: NeededPlaces, field: string): Records {
  const references = referencesTo(tasks);
  return new Map(
    needs
      .filter(([, needed]) => needed.length)
      .map(([index, needed]) => {
        const { source, layout } = tasks[index] as WrittenTask;
        const names = needed.map((place) => references[place] as string);
        const [line, at] = [`${field}: [${names.join(', ')}]${source.eol}`, findFrontMatter(source)?.end];
        const edit = layout?.slots.length
          ? dependenciesEdit(source, layout, field, names)
          : { start: at ?? 0, end: at ?? 0, text: at ? line : `---${source.eol}${line}---${source.eol}` };
        return [source.path, applyEdits(source, [edit])];
      }),
  );
}
