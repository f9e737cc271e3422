import * as z from 'zod';
import type { Decoded } from '../../../lib/encoding.js';
import { locate } from '../guardrails/paths.js';
import { Refusal } from '../guardrails/refusal.js';
import { readFileKind } from '../list-files.js';
import { readWorkspaceText, textIfReadable } from './text-file.js';
import { defineTool } from './tool.js';

/** Gives the model's text the file's line ends, and refuses a character that the file's encoding cannot hold. */
function matchFileFormat({ text: whole, encode }: Decoded, text: string, path: string): string {
  // An encoding writes "?" for a character that it lacks.
  const lacking = [...new Set(text)].find((char) => char !== '?' && encode(char).equals(encode('?')));
  if (lacking) throw new Refusal(`${path} is not UTF-8, and its encoding lacks the character ${lacking}.`);
  const isCrlf = whole.includes('\r\n') && !/(?<!\r)\n/.test(whole);
  return isCrlf ? text.replace(/\r?\n/g, '\r\n') : text;
}

export const writeFile = defineTool({
  name: 'write_file',
  description: 'Create a file, with its folders, or replace one whole. To change part of a file, use edit_file.',
  phase: 'act',
  input: z.object({ path: z.string(), content: z.string() }),
  plan({ path, content }, { workspace }) {
    const file = locate(workspace, path, 'write');
    if (!readFileKind(file)) return { file, after: { text: content, bytes: Buffer.from(content) } };
    const old = readWorkspaceText(file, path);
    const text = matchFileFormat(old, content, path);
    return { file, before: old.text, after: { text, bytes: old.encode(text) }, question: `Overwrite ${path}?` };
  },
});

export const editFile = defineTool({
  name: 'edit_file',
  description: 'Replace old_text, which must occur exactly once in the file, with new_text.',
  phase: 'act',
  input: z.object({ path: z.string(), old_text: z.string().min(1), new_text: z.string() }),
  plan({ path, old_text, new_text }, { workspace }) {
    const file = locate(workspace, path, 'write');
    const decoded = readWorkspaceText(file, path);
    const { text: before, encode } = decoded;
    const old = matchFileFormat(decoded, old_text, path);

    const start = before.indexOf(old);
    if (start < 0) throw new Refusal(`old_text is not in ${path}. Read the file, and copy the text exactly.`);
    if (before.includes(old, start + 1))
      throw new Refusal(`old_text occurs more than once in ${path}. Include more of the lines around it.`);
    const text = before.slice(0, start) + matchFileFormat(decoded, new_text, path) + before.slice(start + old.length);
    return { file, before, after: { text, bytes: encode(text) } };
  },
});

export const deleteFile = defineTool({
  name: 'delete_file',
  description: 'Delete one file.',
  phase: 'act',
  input: z.object({ path: z.string() }),
  plan({ path }, { workspace }) {
    const file = locate(workspace, path, 'delete');
    if (readFileKind(file) !== 'file') throw new Refusal(`There is no file ${path}. Folders cannot be deleted.`);
    return { file, before: textIfReadable(workspace, path) ?? '', question: `Delete ${path}?` };
  },
});
