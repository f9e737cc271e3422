import * as z from 'zod';
import { locate } from '../guardrails/paths.js';
import { Refusal } from '../guardrails/refusal.js';
import { kindOf } from '../listing.js';
import { readText, textIfReadable } from './text-file.js';
import { defineTool } from './tool.js';

export const writeFile = defineTool({
  name: 'write_file',
  description: 'Create a file, with its folders, or replace one whole. To change part of a file, use edit_file.',
  phase: 'act',
  input: z.object({ path: z.string(), content: z.string() }),
  plan({ path, content }, { workspace }) {
    const file = locate(workspace, path, 'write');
    const after = { text: content, bytes: Buffer.from(content) };
    if (!kindOf(file)) return { file, after };
    return { file, before: readText(file, path).text, after, question: `Overwrite ${path}?` };
  },
});

export const editFile = defineTool({
  name: 'edit_file',
  description: 'Replace old_text, which must occur exactly once in the file, with new_text.',
  phase: 'act',
  input: z.object({ path: z.string(), old_text: z.string().min(1), new_text: z.string() }),
  plan({ path, old_text, new_text }, { workspace }) {
    const file = locate(workspace, path, 'write');
    const { text: before, encode } = readText(file, path);
    // Models write \n whatever the file has.
    const isCrlf = before.includes('\r\n') && !/(?<!\r)\n/.test(before);
    const asInFile = (text: string): string => (isCrlf ? text.replace(/\r?\n/g, '\r\n') : text);
    const old = asInFile(old_text);

    const start = before.indexOf(old);
    if (start < 0) throw new Refusal(`old_text is not in ${path}. Read the file, and copy the text exactly.`);
    if (before.includes(old, start + 1))
      throw new Refusal(`old_text occurs more than once in ${path}. Include more of the lines around it.`);
    const text = before.slice(0, start) + asInFile(new_text) + before.slice(start + old.length);
    // An encoding writes "?" for a character that it lacks.
    if ([...new Set(new_text)].some((char) => char !== '?' && encode(char).equals(encode('?'))))
      throw new Refusal(`${path} is not UTF-8, and its encoding lacks a character of new_text.`);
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
    if (kindOf(file) !== 'file') throw new Refusal(`There is no file ${path}. Folders cannot be deleted.`);
    return { file, before: textIfReadable(workspace, path) ?? '', question: `Delete ${path}?` };
  },
});
