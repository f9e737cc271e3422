// Fits the parts of a prompt into its size. Nothing is lost: a part that is cut says where all of it is.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { printable, slug } from '../../lib/text.js';

export interface PromptSection {
  title: string;
  text: string;
  /** The most bytes that it may take, or fewer in a full prompt. Sections with no such limit share what is left. */
  mostBytes?: number;
  /** It is never cut. What it takes beyond `mostBytes` comes on top of the prompt's size. */
  staysWhole?: boolean;
  /** The text with what matters most at its start, for when its end has to go. */
  textToCut?: string;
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

const sumOf = (sections: PromptSection[]): number =>
  sections.reduce((total, each) => total + Math.min(sizeOf(each), each.mostBytes ?? Infinity), 0);

/** The text of a section that is cut and has no `source` is saved in `notes`. */
export function fitSections(sections: PromptSection[], bytes: number, notes: string): string {
  const present = sections.filter(({ text }) => text);
  const mayBeCut = present.filter(({ staysWhole }) => !staysWhole);
  const fitted = new Map<PromptSection, PromptSection>();
  let left = bytes - sumOf(present.filter(({ staysWhole }) => staysWhole));
  const fit = (each: PromptSection, room: number): void => {
    const short = sizeOf(each) <= room ? each : cut(each, room, notes);
    fitted.set(each, short);
    left -= sizeOf(short);
  };

  const limited = mayBeCut.filter(({ mostBytes }) => mostBytes);
  // The smallest go first, so that what they do not need is left for the larger.
  const flexible = mayBeCut.filter(({ mostBytes }) => !mostBytes).sort((a, b) => sizeOf(a) - sizeOf(b));
  // The flexible sections hold the task and its failure, so the others leave them up to half of the room.
  const share = Math.min(1, (left - Math.min(sumOf(flexible), left / 2)) / sumOf(limited));
  for (const each of limited) fit(each, share * (each.mostBytes ?? 0));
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
  const start = Buffer.from(whole.textToCut ?? whole.text)
    .toString('utf8', 0, kept)
    .replace(/\ufffd$/, '');
  // Half of a rule can say the opposite of the whole, so a short last line is left out.
  const lineEnd = start.lastIndexOf('\n') + 1;
  return { ...whole, text: (lineEnd > start.length / 2 ? start.slice(0, lineEnd) : start) + pointer };
}
