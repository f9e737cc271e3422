import type { Source } from '../source.js';
import type { Edit } from '../ticks.js';
import type { Layout, Slot } from './document.js';

/** After the last field where its end is known, and otherwise before it. */
export function addField(source: Source, { slots, braces }: Layout, field: string): Edit {
  const last = slots.at(-1) as Slot;
  const lead = source.text.slice(source.startOf(source.lineAt(last.nameStart)), last.nameStart);
  const newLine = source.eol + lead.replace(/\S/g, ' ');
  const separator = braces ? `,${lead.trim() ? ' ' : newLine}` : newLine;
  if (last.end < 0) return { start: last.nameStart, end: last.nameStart, text: field + separator };
  const at = braces ? last.end : last.end + source.text.slice(last.end).search(/[\r\n]|$/);
  return { start: at, end: at, text: separator + field };
}
