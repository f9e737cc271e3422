import { join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';
import picomatch from 'picomatch';
import * as z from 'zod';
import { hasCode } from '../../../lib/errors.js';
import { locate } from '../guardrails/paths.js';
import { readFileKind } from '../list-files.js';
import { filesUnder, textIfReadable } from './text-file.js';
import { defineTool } from './tool.js';

const SEARCH_MS = 20_000;
const FILE_MS = 1000;
const MOST_MATCHES = 200;
const LONGEST_LINE = 300;

export const searchCodebase = defineTool({
  name: 'search_codebase',
  description: 'Find the lines that match a JavaScript regular expression, in the files that git does not ignore.',
  phase: 'observe',
  input: z.object({
    pattern: z.string().min(1),
    path: z.string().default('.').describe('A folder or a file'),
    glob: z.string().optional().describe('Only such files, as in *.ts'),
    ignore_case: z.boolean().optional(),
  }),
  async plan({ pattern, path, glob, ignore_case }, { workspace, signal }) {
    const matchLines = timedMatcher(new RegExp(pattern, ignore_case ? 'i' : ''));
    const isWanted = picomatch(glob || '**', { dot: true, basename: !glob?.includes('/') });
    const isFile = readFileKind(locate(workspace, path, 'read')) === 'file';
    const files = isFile ? [path] : (await filesUnder(workspace, path)).map((file) => join(path, file));

    const deadline = Date.now() + SEARCH_MS;
    const found: string[] = [];
    const stopped = (why: string): string => [...found.slice(0, MOST_MATCHES), `[Stopped: ${why}]`].join('\n');
    for (const file of files.filter((name) => isWanted(name))) {
      await yieldTurn(undefined, { signal });
      const lines = textIfReadable(workspace, file)?.split(/\r?\n/) ?? [];
      const matches = Date.now() < deadline && matchLines(lines);
      if (!matches) return { output: stopped(`out of time in ${file}. Simplify or narrow the search.`), failed: true };
      for (const index of matches) found.push(`${file}:${index + 1}: ${lines[index]?.slice(0, LONGEST_LINE)}`);
      if (found.length > MOST_MATCHES) return { output: stopped('too many matches. Narrow the search.') };
    }
    return { output: found.join('\n') || 'No matches.' };
  },
});

/** Only a script's timeout can interrupt a pattern that backtracks without end. Undefined if it had to. */
function timedMatcher(regex: RegExp): (lines: string[]) => number[] | undefined {
  const script = new Script('match()');
  const context = createContext();
  return (lines) => {
    context.match = () => lines.flatMap((line, index) => (regex.test(line) ? index : []));
    try {
      return script.runInContext(context, { timeout: FILE_MS }) as number[];
    } catch (error) {
      if (hasCode(error, 'ERR_SCRIPT_EXECUTION_TIMEOUT')) return undefined;
      throw error;
    }
  };
}
