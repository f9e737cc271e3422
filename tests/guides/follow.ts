// Follows a guide as its reader would: saves the files that it shows, and types its commands.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from '@jest/globals';
import { execa } from 'execa';
import MarkdownIt from 'markdown-it';
import { quote } from 'shell-quote';
import { writeFiles } from '../support/folders.js';
import { CLI, type Project } from '../support/project.js';

type Step = { file: string; content: string } | { command: string; shown: string };

/** A `console` block holds commands behind `$ `, each with its output. A block with a `title` is a file to save. */
function readSteps(page: string): Step[] {
  const blocks = new MarkdownIt().parse(readFileSync(page, 'utf8'), {}).filter(({ type }) => type === 'fence');
  return blocks.flatMap(({ info, content }): Step[] => {
    const file = /title="(.+)"/.exec(info)?.[1];
    if (file) return [{ file, content }];
    if (info !== 'console') return [];
    return [...content.matchAll(/^\$ (.+)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command = '', shown = '']) => ({
      command,
      shown,
    }));
  });
}

/** Blanks what differs from one run or machine to the next. */
const blankVariableParts = (output: string): string =>
  output
    .replace(/(?<![\w.])(\/|~\/|http:)[^\s,]*[^\s,.]/g, 'PLACE')
    .replace(/(?<=todo\S*-)[0-9a-f]{6}\b/g, 'RUN')
    .replace(/\b[0-9a-f]{7,40}\b/g, 'COMMIT')
    .replace(/\b\d\d:\d\d(:\d\d)?\b|\b[\d.]+(ms|s|m)( [\d.]+s)?\b/g, 'TIME')
    .replace(/\b(bubblewrap|landlock|sandbox-exec)\b/g, 'SANDBOX')
    .replace(/git version [^,]+/, 'GIT')
    .replace(/\s+/g, ' ')
    .trim();

/** A page may wrap long lines, and a line of `...` stands for any lines that it leaves out. */
function toPattern(shown: string): RegExp {
  const parts = shown.split(/^ *\.\.\.$/m).map((part) => blankVariableParts(part).replace(/[^\w ]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`);
}

/** Expects each command to print what the page shows. `afterCommand` takes the place of a reader who waits. */
export async function followGuide(
  page: string,
  project: Project,
  afterCommand?: (command: string) => Promise<unknown>,
): Promise<void> {
  const launcher = (script: string): string => `#!/bin/sh\nexec ${quote([process.execPath, script])} "$@"\n`;
  writeFiles(join(project.notes, 'bin'), {
    'ralph-temporal': launcher(CLI),
    claude: launcher(resolve('tests/guides/claude.js')),
  });
  // The default home is used, since the guides name it. As root, Claude Code is refused without IS_SANDBOX.
  const env = { ...project.env, RALPH_HOME: undefined, IS_SANDBOX: '1' };
  const options = { cwd: project.root, env, extendEnv: false, stdin: 'ignore', reject: false } as const;

  const steps = readSteps(page);
  expect(steps).not.toEqual([]);
  let lastExitCode = 0;
  for (const step of steps) {
    if ('file' in step) {
      if (step.file.startsWith('~/')) writeFiles(project.userHome, { [step.file.slice(2)]: step.content });
      else project.write({ [step.file]: step.content });
      continue;
    }
    const { command, shown } = step;
    const { stdout, exitCode = 1 } = await execa(
      'sh',
      ['-c', `exec 2>&1; (exit ${lastExitCode}); ${command}`],
      options,
    );
    lastExitCode = exitCode;
    if (!toPattern(shown).test(blankVariableParts(stdout)))
      expect(`$ ${command}\n${stdout}\n`).toBe(`$ ${command}\n${shown}`);
    await afterCommand?.(command);
  }
}
