// Reads many commits' patches from one git process, and keeps no more of them than a page could show.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { redact } from '../../lib/secrets/redact.js';
import type { StoredRun } from '../../run/store.js';
import { withDeadline } from '../../workspace/git/deadline.js';
import { gitForDiffs, LOG_EACH_COMMIT, workPaths } from '../diffs.js';

export interface FilePatch {
  /** From `diff --git` up to the first hunk. */
  header: string[];
  /** The first lines of its hunks. */
  lines: string[];
  /** These three count what was not kept too. */
  lineCount: number;
  added: number;
  removed: number;
}

const MOST_LINES = { ofFile: 1000, ofCommit: 10_000 };
const LONGEST_LINE = 400;
const PATCH = ['--patch', '--unified=3', '--find-renames', '--submodule=short', '--src-prefix=a/', '--dst-prefix=b/'];
/** Git gives a file above the threshold as binary, which also bounds the length of a line. */
const CONFIG = { 'core.bigFileThreshold': '8m', 'core.quotePath': 'false', 'diff.suppressBlankEmpty': 'false' };

/** By commit. One that is gone is left out. */
export async function readPatches(
  run: StoredRun,
  commits: string[],
  secrets: string[],
): Promise<Map<string, FilePatch[]>> {
  if (!commits.length || !existsSync(run.manifest.root)) return new Map();
  const git = gitForDiffs(run).with({ config: CONFIG });
  const args = [...LOG_EACH_COMMIT, '--format=commit %H', ...PATCH, ...workPaths(run)];
  return withDeadline(git.describe(args), () => {
    const { child, kill } = git.spawn(args);
    child.stderr.resume();
    // A git that cannot read the repository ends without reading this, and then no commit has a patch.
    child.stdin.on('error', () => undefined).end(`${commits.join('\n')}\n`);
    const answer = Promise.all([collectPatches(child.stdout, secrets), once(child, 'close')]);
    return { answer: answer.then(([patches]) => patches), kill };
  });
}

/** Every line of a file's content has a prefix, so none can pass for the start of a commit or a file. */
async function collectPatches(output: Readable, secrets: string[]): Promise<Map<string, FilePatch[]>> {
  const patches = new Map<string, FilePatch[]>();
  let files: FilePatch[] = [];
  let kept = 0;
  for await (const lines of readLines(output)) {
    for (const line of lines) {
      const file = files.at(-1);
      if (line.startsWith('commit ')) {
        patches.set(line.slice('commit '.length), (files = []));
        kept = 0;
      } else if (line.startsWith('diff --git ')) {
        files.push({ header: [line], lines: [], lineCount: 0, added: 0, removed: 0 });
      } else if (file && !file.lineCount && !line.startsWith('@@')) {
        file.header.push(line);
      } else if (file && line) {
        file.lineCount++;
        file.added += Number(line.startsWith('+'));
        file.removed += Number(line.startsWith('-'));
        if (file.lineCount <= MOST_LINES.ofFile && kept++ < MOST_LINES.ofCommit)
          file.lines.push(shorten(line, secrets));
      }
    }
  }
  return patches;
}

/** Half of a secret could no longer be found, so secrets are hidden before the cut. */
const shorten = (line: string, secrets: string[]): string =>
  line.length > LONGEST_LINE
    ? `${redact(line.slice(0, 20 * LONGEST_LINE), secrets).slice(0, LONGEST_LINE)} [… the line is cut]`
    : line;

/** Unlike node:readline, this takes no carriage return for the end of a line. */
async function* readLines(output: Readable): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of output.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = rest + (lines[0] ?? '');
    rest = lines.pop() ?? '';
    yield lines;
  }
}
