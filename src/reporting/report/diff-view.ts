// A commit's diff as HTML. diff2html numbers the lines, escapes them and marks the words that changed.
import { html, type Diff2HtmlConfig } from 'diff2html';
import { quote } from 'shell-quote';
import { plural, shortCommit } from '../../lib/text.js';
import { linesText } from '../format.js';
import type { CommitChange, FileChange } from './changes.js';
import { markup, Markup } from './html.js';

/** The library's own markup takes about 500 bytes a line, which a page of 100 tasks has no room for. */
const CONFIG: Diff2HtmlConfig = {
  drawFileList: false,
  // A line with more edits than this reads better as a whole.
  maxEditLengthHighlight: 10,
  rawTemplates: {
    'generic-wrapper': '{{{content}}}',
    'line-by-line-file-diff': '<div class="diff">{{{diffs}}}</div>',
    'generic-block-header': '<p class="d2h-info">{{{blockHeader}}}</p>',
    'line-by-line-numbers': '<i>{{oldNumber}}</i><i>{{newNumber}}</i>',
    'generic-line': '<p class="{{type}}">{{{lineNumber}}}<span>{{{content}}}</span></p>',
  },
};

/** Characters that would hide or reorder code are spelt out, since a reviewer has to know of them. */
const INVISIBLE = /\r(?!\n|$)|[^\P{Cc}\r\n\t]|[\u2028-\u202e\u2066-\u2069]/gu;
const spellOut = (char: string): string => `‹U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;

export function diffView({ commit, size, files }: CommitChange): Markup {
  const show = `git show ${shortCommit(commit)}`;
  const unlisted = size.files - files.length;
  return markup`${files.map((file) => fileView(file, show))}${unlisted > 0 && cutNote(`${plural(unlisted, 'more file')} not shown`, show)}`;
}

function fileView(file: FileChange, show: string): Markup {
  const { path, notes, isFolded, hunks, linesCut } = file;
  const lines = hunks && new Markup(html(`--- a/file\n+++ b/file\n${hunks.replace(INVISIBLE, spellOut)}\n`, CONFIG));
  const cut =
    linesCut > 0 &&
    cutNote(
      `${plural(linesCut, hunks ? 'more line' : 'line')} not shown`,
      `${show} -- ${quote([`:/${path}`]).replace(/^\\:/, ':')}`,
    );
  return markup`<details class="file" ${!isFolded && hunks && 'open'}><summary><code>${path}</code> <span class="note">${[linesText(file), ...notes].join(' · ')}</span></summary>${lines}${cut}${!lines && !cut && markup`<p class="cut">It has no lines to show.</p>`}</details>\n`;
}

export const cutNote = (what: string, command: string): Markup =>
  markup`<p class="cut">${what}. See all with <code class="command">${command}</code></p>`;
