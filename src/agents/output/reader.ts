// Runs inside the process supervisor: light imports, and bounded memory whatever is printed.
import { printable } from '../../lib/text.js';
import { getAdapter } from '../adapters/index.js';
import { guessOutcome } from './guess-outcome.js';
import { readResultFile } from './result-file.js';
import { readSelfReport } from './self-report.js';
import { TextTail, Transcript } from './transcript.js';
import { classifyError } from './classify-error.js';
import type { AgentReport, AgentError } from '../types.js';

const OWN_LIMIT =
  /^(error: )?(you['’]ve hit your [\w -]{0,20}limit|[\w -]{0,20}(usage|hour|weekly|session) limit reached)/i;

/** What a shell, `env` and their like give for a program that is not executable, or not there. */
const CANNOT_RUN = [126, 127];
/** Some CLIs never exit while a server that they started lives. Others go on after a first result, and print another. */
const LINGER_MS = 20_000;

export interface ProcessEnd {
  /** Undefined when a signal ended it. */
  exitCode?: number;
  stderrTail: string;
  /** The content of the result file, if there is one. */
  result?: string;
}

export interface OutputReader {
  /** Takes a line of stdout, and returns lines for the log. */
  read(line: string): string[];
  /** Set while its final result stands: after this much silence the agent has only failed to exit. */
  lingerMs?(): number | undefined;
  finish(end: ProcessEnd): AgentReport;
}

/** Given the prompt, it also knows an echo of it, word for word, from what the agent says itself. */
export const createReader = (tool: string, prompt = ''): OutputReader =>
  tool === 'command' ? createCommandReader(prompt) : createToolReader(tool, prompt);

function createCommandReader(prompt: string): OutputReader {
  const output = new TextTail();
  return {
    read(line) {
      output.add(`${line}\n`);
      return [line];
    },
    finish({ exitCode, stderrTail, result }) {
      const file = readResultFile(result);
      const finalText = output.text;
      const statement = readSelfReport(file, withoutEcho(finalText, prompt), () =>
        exitCode === 0 ? 'finished' : 'unclear',
      );
      const trouble: AgentError | undefined = exitCode
        ? troubleOfCommand(exitCode, lastOutput(finalText, stderrTail))
        : undefined;
      return { usage: file?.usage ?? {}, finalText, resultText: result, trouble, statement };
    },
  };
}

/** A command that wraps an agent's CLI fails with that CLI's own words for a limit as its last line. */
function troubleOfCommand(exitCode: number, output: string): AgentError {
  if (CANNOT_RUN.includes(exitCode)) return cannotRun(exitCode, output);
  const lastLine = output.split('\n').at(-1) ?? '';
  if (!OWN_LIMIT.test(lastLine)) return { kind: 'error', message: exitMessage(exitCode, output) };
  return classifyError({ message: lastLine, status: 429 }, 'Check its key.');
}

function createToolReader(tool: string, prompt: string): OutputReader {
  const adapter = getAdapter(tool);
  const parse = adapter.createParser();
  const transcript = new Transcript();
  const plainOutput = new TextTail();
  let hasEvents = false;

  /** With no outcome among its events, the CLI did not start, crashed or was cut off. */
  function troubleAtExit({ exitCode, stderrTail }: ProcessEnd): AgentError | undefined {
    if (!exitCode) return undefined;
    const output = lastOutput(plainOutput.text, stderrTail);
    if (!hasEvents && CANNOT_RUN.includes(exitCode)) return cannotRun(exitCode, output);
    const trouble = classifyError({ message: output }, adapter.signIn);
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
        return parse(JSON.parse(line)).flatMap((event) => transcript.add(event));
      } catch {
        return []; // Torn, or of a shape that this version does not know.
      }
    },
    lingerMs() {
      if (transcript.unusable) return 0;
      return transcript.outcome?.isFinal ? LINGER_MS : undefined;
    },
    finish(end) {
      const finalText = hasEvents ? transcript.finalText : plainOutput.text;
      const trouble = transcript.unusable ?? (transcript.outcome ? transcript.outcome.trouble : troubleAtExit(end));
      const hasLastWord = !trouble && (transcript.outcome !== undefined || end.exitCode === 0);
      const lastWord = hasLastWord ? withoutEcho(finalText, prompt) : '';
      const statement = readSelfReport(readResultFile(end.result), lastWord, guessOutcome);
      return { usage: transcript.usage, finalText, resultText: end.result, trouble, statement };
    },
  };
}

function cannotRun(exitCode: number, output: string): AgentError {
  const cause = output.split('\n').slice(-3).join(' ') || `it exited with code ${exitCode}`;
  const hint = 'Install the program that it calls, or correct the command.';
  return { kind: 'fatal', message: `The agent command cannot run: ${cause.replace(/\.$/, '')}. ${hint}` };
}

const withoutEcho = (text: string, prompt: string): string => text.replaceAll(prompt.trim(), '').trim();

const lastOutput = (...streams: string[]): string =>
  streams
    .flatMap((stream) => printable(stream.slice(-1000)).trim().split('\n').slice(-10))
    .join('\n')
    .trim();

const exitMessage = (exitCode: number, output: string): string =>
  `The agent exited with code ${exitCode}${output ? `:\n${output}` : '.'}`;
