// The names of the files in a plan that is a folder.
import { posix } from 'node:path';
import type { Plan } from '../types.js';

export const SPEC_ENDING = /\.spec\.md$/i;

/** Hidden files are editors' locks and macOS's `._` companions. */
export const isSpecName = (name: string): boolean => SPEC_ENDING.test(name) && !name.startsWith('.');

/** As in `task-12 - Add-tags.md`. Each project may choose its own prefix. */
export const isBacklogName = (name: string): boolean => /^\p{L}[\p{L}\d_-]*-\d.*\.md$/iu.test(name);

/** As a file manager shows them: `2-b` comes before `10-a`. */
export function inNameOrder<T>(items: T[], nameOf: (item: T) => string): T[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return items
    .map((item) => ({ item, name: nameOf(item) }))
    .sort((a, b) => compare(a.name, b.name))
    .map(({ item }) => item);
}

/** Whether a file holds the plan's ticks, lies in a folder in place of such a file, or is or would become a task. */
export function isPlanFile({ path, format, records }: Plan, file: string): boolean {
  const isTaskName = format === 'backlog' ? isBacklogName : isSpecName;
  const isRecord = [...records.keys()].some((record) => `${file}/`.startsWith(`${record}/`));
  return isRecord || (posix.dirname(file) === path && isTaskName(posix.basename(file)));
}
