import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';

/** Text that cannot drive a terminal. Line breaks and tabs stay. */
export const printable = (text: string): string =>
  stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');

export function oneLine(text: string, longest = Infinity): string {
  const line = printable(text).replace(/\s+/g, ' ').trim();
  return line.length > longest
    ? `${Array.from(line)
        .slice(0, longest - 1)
        .join('')}…`
    : line;
}

/** Safe as a file name, a ref name and a URL part. May be empty. */
export const slug = (text: string, longest = 40): string =>
  text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, longest)
    .replace(/^-|-$/g, '');

export const digest = (content: string | Buffer, length = 8): string =>
  createHash('sha256').update(content).digest('hex').slice(0, length);

export const shortCommit = (commit: string): string => commit.slice(0, 8);

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The Web UI renders summaries as Markdown. Look-alikes stay readable where it shows them raw, as escapes would not. */
export const asMarkdown = (text: string): string =>
  text.replace(/[\\`*[\]<>|~&]|(?<!\w)_|_\b|:(?=\/\/)/g, (mark) => String.fromCharCode(mark.charCodeAt(0) + 0xfee0));
