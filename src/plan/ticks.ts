import type { Source } from './source.js';
import type { Task } from './types.js';

/** The bytes that say which tasks are done. Immutable. */
export interface Ticks {
  content: Buffer;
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
    content,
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
        addedLines: edits.filter((edit) => edit.text.includes(source.eol)).length,
      };
    },
  });
  return after(source.text, source.content, []);
}
