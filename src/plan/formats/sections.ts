// The parts of a Markdown file that its headings make, and what a heading says of its part.
import type { Block } from './markdown.js';

/** A heading with all that is under it, lower headings included. */
export interface HeadingSection extends LineRange {
  heading: Block;
  /** The heading's text, without emphasis or leading symbols. */
  title: string;
}

export type LineRange = Pick<Block, 'line' | 'endLine'>;

const SOME_DAY =
  /optional|future|later|some ?day|maybe|nice[ -]to[ -]haves?|stretch|deferred|icebox|wish ?list|out[ -]of[ -]scope|post[ -](?:mvp|launch|v1)|won['’]?t (?:do|fix|have)/
    .source;
const THINGS =
  /work|tasks?|items|steps|features|enhancements?|improvements|extensions|ideas|goals?|considerations|extras|plans|phases?|releases|versions|roadmap|follow-?ups?|clean-?up|polish|backlog|scope|and|or/
    .source;
const SET_ASIDE = `(?:${SOME_DAY})(?:[ /&]+(?:${SOME_DAY}|${THINGS}))*`;
/** The words stand alone, or in brackets, or beside a dash or colon. `Optional chaining` is work like any other. */
const OPTIONAL = new RegExp(`(?:^[\\d. ]*|[:(\\[–—] *| - )${SET_ASIDE} *(?:[:,()\\]–—]|- |[^\\p{L}\\d]*$)`, 'iu');
const CHECKING =
  /criteria|checklist|verification|validation|definition of done|self-review|prerequisites|post-completion/i;

export const holdsLine = ({ line, endLine }: LineRange, at: number): boolean => line <= at && at < endLine;

export function findSections(blocks: Block[]): HeadingSection[] {
  const sections: HeadingSection[] = [];
  const open: HeadingSection[] = [];
  for (const heading of blocks) {
    if (!heading.level || heading.parent) continue;
    while ((open.at(-1)?.heading.level ?? 0) >= heading.level) (open.pop() as HeadingSection).endLine = heading.line;
    const title = heading.text.replace(/\*\*|^__|__$/g, '').replace(/^[^\p{L}\d([]+/u, '');
    const section = { heading, title, line: heading.line, endLine: Infinity };
    sections.push(section);
    open.push(section);
  }
  return sections;
}

/** A heading that is over the whole file names the plan, which the user chose to run. */
export const optionalSections = (sections: HeadingSection[], blocks: Block[]): HeadingSection[] =>
  sections.filter(
    ({ title, heading, endLine }) => OPTIONAL.test(title) && (heading !== blocks[0] || endLine < Infinity),
  );

/** Its boxes say how to tell that the plan is done, and are no work of their own. */
export const isAboutChecking = ({ title }: HeadingSection): boolean => CHECKING.test(title);
