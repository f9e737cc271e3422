import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import MarkdownIt from 'markdown-it';
import { globSync } from 'tinyglobby';

const parse = (page: string) => new MarkdownIt().parse(readFileSync(page, 'utf8'), {});

const listHeadings = (page: string, level = /./): string[] =>
  parse(page).flatMap(({ type, tag }, place, tokens) =>
    type === 'heading_open' && level.test(tag) ? [tokens[place + 1]?.content ?? ''] : [],
  );

/** As GitHub makes them. */
const toAnchor = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

test.each(globSync(['*.md', 'docs/*.md']))('every link in %s leads to a file and a heading', (page) => {
  const links = parse(page)
    .flatMap(({ children }) => children ?? [])
    .map((token) => String(token.attrGet('href') ?? token.attrGet('src') ?? ''))
    .filter((link) => link && !link.includes('://'));
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor !== undefined && !listHeadings(target).map(toAnchor).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('every message that the troubleshooting page quotes is in the code', () => {
  const code = globSync('src/**/*.ts')
    .map((path) => readFileSync(path, 'utf8').replaceAll('\\`', '`'))
    .join('\n');
  const fixedParts = listHeadings('docs/troubleshooting.md', /h3/).flatMap((message) => message.split('…'));
  expect(fixedParts).not.toEqual([]);
  expect(fixedParts.filter((part) => !code.includes(part.trim()))).toEqual([]);
});
