import { createInterface } from 'node:readline';
import { letterOf, type Interview } from '../../client/authoring/prd.js';
import { oneLine } from '../../lib/text.js';

/** Takes a line of stdin for each question. The terminal keeps its own line editing, so Ctrl-C still ends us. */
export const interview: Interview = async (questions) => {
  const input = createInterface({ input: process.stdin, terminal: false });
  const lines = input[Symbol.asyncIterator]();
  const replies: string[] = [];
  console.error('Answer with a letter or in your own words. Enter leaves a question to the agent.');
  for (const { question, choices } of questions) {
    const offered = choices.map((choice, index) => `  ${letterOf(index)}. ${oneLine(choice)}\n`);
    process.stderr.write(`\n${oneLine(question)}\n${offered.join('')}> `);
    const line = await lines.next();
    if (line.done) break;
    replies.push(line.value);
  }
  input.close();
  console.error();
  return replies;
};
