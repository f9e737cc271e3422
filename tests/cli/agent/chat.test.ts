// The chat's parts that need no terminal. tests/terminal has the whole.
import { expect, test } from '@jest/globals';
import { lengthOfWholeBlocks } from '../../../src/cli/agent/markdown.js';
import { readMentionedFiles } from '../../../src/cli/agent/mentions.js';
import { tempFolder, writeFiles } from '../../support/folders.js';

test.each([
  ['', 'One line\nand another'],
  ['One.\n\nTwo.\n\n', 'Thr'],
  ['Code:\n\n', '```js\na();\n\nb();'],
  ['```\na\n\nb\n```\n\n', 'After'],
  ['', '1. Item\n\n   that goes on'],
])('%j can be rendered while %j is still arriving', (whole, rest) => {
  expect(lengthOfWholeBlocks(whole + rest)).toBe(whole.length);
});

test('a message attaches the text files of the workspace that it mentions, and nothing else', () => {
  const folder = writeFiles(tempFolder(), { 'app/a.txt': 'A', 'app/b c.txt': 'B', 'app/d.txt': 'D', outside: 'O' });
  const workspace = { root: `${folder}/app`, cwd: `${folder}/app`, readable: [] };
  const message = 'Is @a.txt, or @"b c.txt", like @../outside? Ask me@d.txt about @types/node.';
  expect(Object.fromEntries(readMentionedFiles(message, workspace))).toEqual({ 'a.txt': 'A', 'b c.txt': 'B' });
});
