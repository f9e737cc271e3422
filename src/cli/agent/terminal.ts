import { createInterface } from 'node:readline';
import type { Prompter } from '../../agents/builtin/types.js';
import { printable } from '../../lib/text.js';
import type { View } from './render.js';

/** Lines that arrive closer together than this were pasted. */
const PASTE_MS = 15;

interface LineOptions {
  /** Newest first. */
  history?: string[];
  signal?: AbortSignal;
  /** Ctrl-C gives an empty line, and is not passed on as a signal. */
  clearsOnInterrupt?: boolean;
}

/** One line, or several pasted at once. Undefined after Ctrl-D or an abort. */
export function readLine(
  prompt: string,
  { history = [], signal, clearsOnInterrupt }: LineOptions = {},
): Promise<string | undefined> {
  const input = createInterface({
    input: process.stdin,
    output: process.stderr,
    history: [...history],
    historySize: history.length,
    signal,
  });
  const lines: string[] = [];
  let pasting: NodeJS.Timeout | undefined;
  input.on('line', (line) => {
    lines.push(line);
    input.setPrompt('');
    clearTimeout(pasting);
    pasting = setTimeout(() => input.line || input.close(), PASTE_MS);
  });
  input.on('SIGINT', () => {
    if (!clearsOnInterrupt) return void process.kill(process.pid, 'SIGINT');
    lines.splice(0, Infinity, '');
    process.stderr.write('^C\n');
    input.close();
  });
  // Readline redraws its prompt, which must be one line for that.
  const start = prompt.lastIndexOf('\n') + 1;
  process.stderr.write(prompt.slice(0, start));
  input.setPrompt(prompt.slice(start));
  input.prompt();
  return new Promise((resolve) =>
    input.on('close', () => {
      if (!lines.length) process.stderr.write('\n');
      resolve(lines.length ? lines.join('\n') : undefined);
    }),
  );
}

export const confirm = async (question: string, signal?: AbortSignal): Promise<boolean> =>
  /^\s*y(es)?\s*$/i.test((await readLine(`${printable(question)} [y/N] `, { signal })) ?? '');

export function createPrompter(view: View): Prompter {
  async function turnTo<T>(asking: () => Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    view.rest();
    const answer = await asking();
    signal.throwIfAborted();
    view.resumeSpinner();
    return answer;
  }
  return {
    confirm: (question, signal) => turnTo(() => confirm(question, signal), signal),
    ask: (question, signal) => turnTo(() => readLine(`${printable(question)}\n? `, { signal }), signal),
  };
}
