import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { UsageError } from '../../lib/errors.js';
import { slug } from '../../lib/text.js';
import { askUntilValid, quoted, type Ask } from './answers.js';
import { assertWritable, saveUnderFreeName } from './new-file.js';
import { skillPrompt } from './skills.js';

const MOST_QUESTIONS = 5;

const questionsSchema = z.array(
  z.object({ question: z.string().min(1), choices: z.array(z.string()).max(9).default([]) }),
);
export type Question = z.output<typeof questionsSchema>[number];

/** Gives the user's reply to each question that they answered, in order. */
export type Interview = (questions: Question[]) => Promise<string[]>;

export const toLetter = (index: number): string => String.fromCharCode(65 + index);

/** Writes `tasks/prd-NAME.md` in `folder`, and returns its path. With no interview, nothing is asked. */
export async function writePrd(folder: string, idea: string, ask: Ask, interview?: Interview): Promise<string> {
  if (!idea.trim()) throw new UsageError('The idea is empty. Say in a sentence or two what to build.');
  assertWritable(join(folder, 'tasks'));
  const brief = `${skillPrompt('prd')}\n\n## Your job now\n\n${quoted('idea', idea)}`;
  const questions = interview ? await askForQuestions(ask, brief) : [];
  const replies = questions.length ? await interview?.(questions) : [];
  const answers = questions.map((question, index) => transcriptOf(question, replies?.[index]));

  const request = [brief, ...answers, 'Ask nothing more. Answer with the whole document, in Markdown.'].join('\n\n');
  const { title, text } = await askUntilValid(ask, request, readPrd);
  return saveUnderFreeName(join(folder, 'tasks', `prd-${slug(title) || slug(idea) || 'feature'}.md`), text);
}

function askForQuestions(ask: Ask, brief: string): Promise<Question[]> {
  const shape = '[{"question": "Who uses it?", "choices": ["Staff", "Customers"]}]';
  const request = `${brief}\n\nAnswer with your questions only, as JSON, with no letters in the choices: ${shape}. With none, answer [].`;
  return askUntilValid(ask, request, (answer) => {
    const questions = questionsSchema.safeParse(parse(answer));
    if (questions.success) return questions.data.slice(0, MOST_QUESTIONS);
    throw new UsageError(`it is not a JSON list like ${shape}.`);
  });
}

function transcriptOf({ question, choices }: Question, reply = ''): string {
  const chosen = choices.find((_, index) => toLetter(index) === reply.trim().toUpperCase());
  const offered = choices.map((choice, index) => `${toLetter(index)}. ${choice}`);
  return [`Question: ${question}`, ...offered, `The user's answer: ${chosen ?? (reply.trim() || '(none)')}`].join('\n');
}

function readPrd(answer: string): { title: string; text: string } {
  const heading = /^# +(?:PRD\b\W*)?(.*)/m.exec(answer);
  if (!heading) throw new UsageError('it does not begin with a "# PRD: Name" heading.');
  if (!/acceptance criteria/i.test(answer)) throw new UsageError('it has no story with "Acceptance criteria".');
  return { title: heading[1] ?? '', text: answer.slice(heading.index) };
}
