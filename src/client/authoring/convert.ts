import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { diskFiles, detectFormat, loadPlan } from '../../plan/load.js';
import { outline } from '../../plan/order.js';
import { Source } from '../../plan/source.js';
import { findWarnings } from '../../plan/warnings.js';
import { Git } from '../../workspace/git/git.js';
import { UsageError } from '../../lib/errors.js';
import { askUntilValid, quoted, type Ask } from './answers.js';
import { assertWritable, saveUnderFreeName } from './new-file.js';
import { skillPrompt } from './skills.js';

const FORMS = { json: 'as prd.json', yaml: 'in YAML, with the fields of prd.json', markdown: 'as a checklist' };

/** Turns the text in `input` into a plan in the format of `output`'s ending, and returns where it was saved. */
export async function convertToPlan(input: string, output: string, ask: Ask): Promise<string> {
  const content = await diskFiles.read(input);
  if (!content) throw new UsageError(`${input} is not a file. Name a PRD, or a text file that describes the task.`);
  const { text } = new Source(input, content);
  if (!text.trim()) throw new UsageError(`${input} is empty. Describe the work in it first.`);
  if (existsSync(output))
    throw new UsageError(`${output} exists already. Move it, or name another file with --output.`);
  assertWritable(dirname(output));
  return saveUnderFreeName(output, await askForPlan(text, output, ask));
}

/** A valid plan for `text`, in the format of `output`'s ending. */
export function askForPlan(text: string, output: string, ask: Ask): Promise<string> {
  const job = `Convert this. Answer with the whole plan, ${FORMS[detectFormat(output)]}.`;
  const request = `${skillPrompt('ralph')}\n\n## Your job now\n\n${job}\n\n${quoted('source', text)}`;
  return askUntilValid(ask, request, (answer) => validated(basename(output), answer));
}

/** A plan that we write has to pass `plan check` with no warning, and to start. */
async function validated(name: string, text: string): Promise<string> {
  const plan = await loadPlan(name, { read: async () => Buffer.from(text), list: async () => undefined });
  const problems = findWarnings(plan, outline(plan).order).map(
    ({ message, tasks }) => `${message}: ${tasks.map(({ id }) => id).join(', ')}.`,
  );
  if (plan.tasks.some((task) => task.done)) problems.push('Some tasks are marked done. Every task starts open.');
  if (plan.branchName && !(await new Git('.').try(['check-ref-format', `refs/heads/${plan.branchName}`])).ok)
    problems.push('"branchName" is not a name that git takes for a branch.');
  if (problems.length) throw new UsageError(problems.join('\n'));
  return text;
}
