import type { Source } from './source.js';
import type { Plan, Records, Task } from './types.js';

/** The bytes that say which tasks are done. Immutable. */
export interface Ticks {
  records: Records;
  /** `tasks` has the one at `index` done already. Lines that are added push the later tasks down. */
  add(index: number, tasks: Task[]): { ticks: Ticks; addedLines: number };
}

/** Replaces a range of the text as it was first read. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Ticks that are edits to the plan's own text. */
export function ticksInPlace(source: Source, editsFor: (index: number, tasks: Task[]) => Edit[]): Ticks {
  const after = (text: string, content: Buffer, made: Edit[]): Ticks => ({
    records: new Map([[source.path, content]]),
    add(index, tasks) {
      const edits = editsFor(index, tasks).sort((a, b) => b.start - a.start);
      const edited = edits.reduce((current, edit) => {
        const shift = made.reduce(
          (sum, { start, end, text }) => sum + (start < edit.start ? text.length - end + start : 0),
          0,
        );
        return current.slice(0, edit.start + shift) + edit.text + current.slice(edit.end + shift);
      }, text);
      return {
        ticks: after(edited, source.encode(edited), made.concat(edits)),
        addedLines: edits.reduce((sum, edit) => sum + edit.text.split(source.eol).length - 1, 0),
      };
    },
  });
  return after(source.text, source.content, []);
}

/** The file's bytes after edits that do not overlap. */
export const applyEdits = (source: Source, edits: Edit[]): Buffer =>
  source.encode(
    edits
      .toSorted((a, b) => b.start - a.start)
      .reduce((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), source.text),
  );

/** The files whose bytes differ in `ticked` from what they are in `plan`. */
export const changedRecords = (plan: Plan, ticked: Plan): Map<string, Buffer> =>
  new Map([...ticked.records].filter(([path, content]) => !plan.records.get(path)?.equals(content)));
