import picomatch from 'picomatch';
import * as z from 'zod';
import { drawTree } from '../draw-tree.js';
import { locate } from '../guardrails/paths.js';
import { Refusal } from '../guardrails/refusal.js';
import { cap, fits, type Caps } from '../truncate.js';
import { filesUnder, readWorkspaceText, textIfReadable } from './text-file.js';
import { defineTool } from './tool.js';

const TREE_DEPTH = 4;
// Small models send numbers as strings.
const lineNumber = z.coerce.number().int().min(1).optional();

export const readFile = defineTool({
  name: 'read_file',
  description: 'Read a text file. A long one comes in parts.',
  phase: 'observe',
  input: z.object({ path: z.string(), start_line: lineNumber, end_line: lineNumber }),
  plan({ path, start_line: first = 1, end_line: last }, { workspace, caps }) {
    const lines = readWorkspaceText(locate(workspace, path, 'read'), path).text.split(/(?<=\n)/);
    const wanted = lines.slice(first - 1, last);
    if (!wanted.length) throw new Refusal(`${path} has ${lines.length} lines, and none in that range.`);
    const shown = wanted.slice(0, linesThatFit(wanted, caps));
    const next = first + shown.length;
    const more = shown.length < wanted.length ? `[${lines.length} lines in all. Go on with start_line ${next}.]` : '';
    return { output: shown.join('') + more || '(empty file)' };
  },
});

/** At least one, and with room for a closing remark. */
function linesThatFit(lines: string[], caps: Caps): number {
  let bytes = 100;
  const firstOver = lines.findIndex(
    (line, index) => index >= caps.lines - 1 || (bytes += Buffer.byteLength(line)) > caps.bytes,
  );
  return firstOver < 0 ? lines.length : Math.max(firstOver, 1);
}

export const listDir = defineTool({
  name: 'list_dir',
  description: `List a folder as a tree, ${TREE_DEPTH} levels deep, without what .gitignore ignores.`,
  phase: 'observe',
  input: z.object({ path: z.string().default('.') }),
  plan: async ({ path }, { workspace }) => ({ output: drawTree(await filesUnder(workspace, path), TREE_DEPTH) }),
});

export const loadFiles = defineTool({
  name: 'load_files',
  description: 'Read every text file that matches a glob, such as src/**/*.ts.',
  phase: 'observe',
  input: z.object({ pattern: z.string().min(1) }),
  async plan({ pattern }, { workspace, caps }) {
    const matches = picomatch(pattern, { dot: true });
    const paths = (await filesUnder(workspace, '.')).filter((path) => matches(path));
    if (!paths.length) throw new Refusal(`No file in ${workspace.cwd} matches ${pattern}.`);

    const room = { lines: caps.lines - 2, bytes: caps.bytes * 0.9 };
    const left: string[] = [];
    let output = '';
    for (const path of paths) {
      const text = textIfReadable(workspace, path);
      const longer = `${output}==> ${path} <==\n${text}\n`;
      if (text !== undefined && fits(longer, room)) output = longer;
      else left.push(path);
    }
    const names = cap(left.join(', '), { lines: 2, bytes: caps.bytes * 0.05 });
    return { output: left.length ? `${output}[Not loaded, for size or kind: ${names}]` : output };
  },
});
