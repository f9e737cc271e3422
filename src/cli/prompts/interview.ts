import { text as readAll } from 'node:stream/consumers';
import { toLetter, type Interview, type Question } from '../../client/authoring/prd.js';
import { oneLine } from '../../lib/text.js';
import { askChoice, askText } from './questions.js';

const EXIT_INTERRUPTED = 130;

export const interview: Interview = (questions) =>
  process.stdin.isTTY ? askInTerminal(questions) : readPipedReplies(questions);

async function askInTerminal(questions: Question[]): Promise<string[]> {
  const replies: string[] = [];
  // No agent is running and nothing has been written, so there is nothing to clean up.
  for (const question of questions) replies.push((await askOne(question)) ?? process.exit(EXIT_INTERRUPTED));
  return replies;
}

async function askOne({ question, choices }: Question): Promise<string | undefined> {
  if (!choices.length) return askText(`${oneLine(question)} (Enter leaves it to the agent)`);
  const chosen = await askChoice(oneLine(question), [
    ...choices.map((choice, index) => ({ value: toLetter(index), label: oneLine(choice) })),
    { value: 'other', label: 'Something else' },
    { value: '', label: 'Leave it to the agent' },
  ]);
  return chosen === 'other' ? askText('Your answer') : chosen;
}

/** Stdin holds a line for each question. */
async function readPipedReplies(questions: Question[]): Promise<string[]> {
  console.error('Reading a line of stdin for each question: a letter, your own words, or nothing.');
  for (const { question, choices } of questions) {
    const offered = choices.map((choice, index) => `  ${toLetter(index)}. ${oneLine(choice)}`);
    console.error(['', oneLine(question), ...offered].join('\n'));
  }
  return (await readAll(process.stdin)).split(/\r?\n/);
}
