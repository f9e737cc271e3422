// Fits the parts of a prompt into its size. Nothing is lost: a part that is cut says where all of it is.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { printable, slug } from '../../lib/text.js';

export interface PromptSection {
  title: string;
  text: string;
  /** The most bytes that it may take. Sections that have no such limit share what the others leave. */
  mostBytes?: number;
  /** A file that holds all of the text already. */
  source?: string;
}

export const section = (
  title: string,
  lines: (string | false | undefined)[],
  more: Partial<PromptSection> = {},
): PromptSection => ({
  title,
  text: printable(lines.filter(Boolean).join('\n')).trim(),
  ...more,
});

const render = ({ title, text }: PromptSection): string => `## ${title}\n\n${text}\n\n`;
const sizeOf = (each: PromptSection): number => Buffer.byteLength(render(each));

/** The text of a section that is cut and has no `source` is saved in `notes`. */
export function fitSections(sections: PromptSection[], bytes: number, notes: string): string {
  const present = sections.filter(({ text }) => text);
  const fitted = new Map<PromptSection, PromptSection>();
  let left = bytes;
  const fit = (each: PromptSection, room: number): void => {
    const short = sizeOf(each) <= room ? each : cut(each, room, notes);
    fitted.set(each, short);
    left -= sizeOf(short);
  };

  for (const each of present) if (each.mostBytes) fit(each, each.mostBytes);
  // The smallest go first, so that what they do not need is left for the larger.
  const flexible = present.filter(({ mostBytes }) => !mostBytes).sort((a, b) => sizeOf(a) - sizeOf(b));
  flexible.forEach((each, place) => fit(each, left / (flexible.length - place)));
  return present
    .map((each) => render(fitted.get(each) ?? each))
    .join('')
    .trimEnd();
}

function cut(whole: PromptSection, room: number, notes: string): PromptSection {
  const source = whole.source ?? join(notes, `${slug(whole.title)}.md`);
  if (!whole.source) writeFileSync(source, `${whole.text}\n`);
  const pointer = `…\n(This is cut short. The rest is in ${source})`;
  const kept = Math.max(0, Math.floor(room) - sizeOf({ ...whole, text: pointer }));
  const start = Buffer.from(whole.text)
    .toString('utf8', 0, kept)
    .replace(/\ufffd$/, '');
  return { ...whole, text: start + pointer };
}
