import { UsageError } from '../../lib/errors.js';

/** One fresh, read-only agent call, which gives the agent's last message, or its result file if `isAnswer` takes that. */
export type Ask = (prompt: string, isAnswer?: (text: string) => boolean) => Promise<string>;

const MOST_TRIES = 4;

const HOW_TO_ANSWER = `You cannot write files, run commands or talk to the user: a program checks your answer and saves it.
Put the answer in your last message, between a line "<answer>" and a line "</answer>".`;

/** Asks until `read` takes the answer. What `read` throws as a UsageError goes back to the agent. */
export async function askUntilValid<T>(
  ask: Ask,
  request: string,
  read: (answer: string) => T | Promise<T>,
): Promise<T> {
  let correction = '';
  for (let tries = 1; ; tries++) {
    const answer = answerIn(await ask(`${request}\n\n${HOW_TO_ANSWER}\n${correction}`));
    try {
      return await read(answer);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      if (tries === MOST_TRIES) {
        const problem = `The agent gave no valid answer in ${tries} tries, so nothing was written. Try another --model.`;
        throw new Error(`${problem} Its last answer was refused: ${error.message}`, { cause: error });
      }
      correction = `\nThis earlier answer was refused:\n\n${quoted('refused', answer)}\n\nCause: ${error.message}\n\nAnswer again, in full.\n`;
    }
  }
}

export const quoted = (tag: string, text: string): string => `<${tag}>\n${text.trim()}\n</${tag}>`;

/** Takes off the tags, and a code fence that has only talk before it. */
function answerIn(message: string): string {
  const text = /^\s*<answer>([^]*)<\/answer>/m.exec(message)?.[1] ?? message;
  const fence = /^(`{3,})\w*[ \t\r]*\n([^]*)^\1/m.exec(text);
  const isWrapped = fence && !/^\s*([#[{]|- \[)/m.test(text.slice(0, fence.index));
  return `${(isWrapped ? (fence[2] ?? '') : text).trim()}\n`;
}
