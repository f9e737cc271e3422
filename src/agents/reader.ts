// Runs inside the process keeper: light imports, and bounded memory whatever is printed.
import { printable } from '../support/text.js';
import { adapterFor } from './adapters.js';
import { outcomeInProse } from './prose.js';
import { readResultFile } from './result-file.js';
import { statementOf } from './statement.js';
import { Tail, Transcript } from './transcript.js';
import { classify } from './trouble.js';
import type { AgentReport, Trouble } from './types.js';

const OWN_LIMIT =
  /^(error: )?(you['’]ve hit your [\w -]{0,20}limit|[\w -]{0,20}(usage|hour|weekly|session) limit reached)/i;

export interface Ending {
  /** Undefined when a signal ended it. */
  exitCode?: number;
  stderrTail: string;
  /** The content of the result file, if there is one. */
  result?: string;
}

export interface Reader {
  /** Takes a line of stdout, and returns lines for the log. */
  read(line: string): string[];
  finish(end: Ending): AgentReport;
}

/** Given the prompt, it also knows an echo of it, word for word, from what the agent says itself. */
export const createReader = (tool: string, prompt = ''): Reader =>
  tool === 'command' ? createCommandReader(prompt) : createToolReader(tool, prompt);

function createCommandReader(prompt: string): Reader {
  const output = new Tail();
  return {
    read(line) {
      output.add(`${line}\n`);
      return [line];
    },
    finish({ exitCode, stderrTail, result }) {
      const file = readResultFile(result);
      const finalText = output.text;
      const statement = statementOf(file, withoutEcho(finalText, prompt), () =>
        exitCode === 0 ? 'finished' : 'unclear',
      );
      const trouble: Trouble | undefined = exitCode
        ? troubleOfCommand(exitCode, lastOutput(finalText, stderrTail))
        : undefined;
      return { usage: file?.usage ?? {}, finalText, trouble, statement };
    },
  };
}

/** A command that wraps an agent's CLI fails with that CLI's own words for a limit as its last line. */
function troubleOfCommand(exitCode: number, output: string): Trouble {
  const lastLine = output.split('\n').at(-1) ?? '';
  if (!OWN_LIMIT.test(lastLine)) return { kind: 'error', message: exitMessage(exitCode, output) };
  return classify({ message: lastLine, status: 429 }, 'Check its key.');
}

function createToolReader(tool: string, prompt: string): Reader {
  const adapter = adapterFor(tool);
  const parse = adapter.createParser();
  const transcript = new Transcript();
  const plainOutput = new Tail();
  let hasEvents = false;

  /** With no outcome among its events, the CLI did not start, crashed or was cut off. */
  function troubleAtExit({ exitCode, stderrTail }: Ending): Trouble | undefined {
    if (!exitCode) return undefined;
    const output = lastOutput(plainOutput.text, stderrTail);
    const trouble = classify({ message: output }, adapter.signIn);
    // Once it is at work, stderr also holds warnings and errors that it has got over.
    const isCause = !hasEvents || trouble.kind === 'limit' || trouble.kind === 'transient';
    return isCause && trouble.kind !== 'error' ? trouble : { kind: 'error', message: exitMessage(exitCode, output) };
  }

  return {
    read(line) {
      if (!line.startsWith('{')) {
        plainOutput.add(`${line}\n`);
        return line.trim() ? [line] : [];
      }
      hasEvents = true;
      try {
        return parse(JSON.parse(line) as never).flatMap((event) => transcript.add(event));
      } catch {
        return []; // Torn, or of a shape that this version does not know.
      }
    },
    finish(end) {
      const finalText = hasEvents ? transcript.finalText : plainOutput.text;
      const trouble = transcript.outcome ? transcript.outcome.trouble : troubleAtExit(end);
      const hasLastWord = !trouble && (transcript.outcome !== undefined || end.exitCode === 0);
      const lastWord = hasLastWord ? withoutEcho(finalText, prompt) : '';
      const statement = statementOf(readResultFile(end.result), lastWord, outcomeInProse);
      return { usage: transcript.usage, finalText, trouble, statement };
    },
  };
}

const withoutEcho = (text: string, prompt: string): string => text.replaceAll(prompt.trim(), '').trim();

const lastOutput = (...streams: string[]): string =>
  streams
    .flatMap((stream) => printable(stream.slice(-1000)).trim().split('\n').slice(-10))
    .join('\n')
    .trim();

const exitMessage = (exitCode: number, output: string): string =>
  `The agent exited with code ${exitCode}${output ? `:\n${output}` : '.'}`;
