// What the user can type in the chat besides a task.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { Checkpoints, validateCheckpointName } from '../../agents/builtin/checkpoints.js';
import type { Session } from '../../agents/builtin/sessions.js';
import type { SessionSetup } from '../../agents/builtin/setup.js';
import { totalUsage } from '../../agents/builtin/state.js';
import { describeUsage } from '../../agents/builtin/transcript.js';
import { cap } from '../../agents/builtin/truncate.js';
import { TextTail } from '../../agents/output/transcript.js';
import { printable } from '../../lib/text.js';
import { write } from '../render/output.js';

const SHOWN_TO_MODEL = { lines: 400, bytes: 20_000 };
const LAST_OUTPUT_MS = 200;

interface CommandInput {
  argument: string;
  session: Session;
  setup: SessionSetup;
}

export interface ChatCommand {
  name: string;
  argumentHint?: string;
  description: string;
  /** Gives the lines to print. */
  run(input: CommandInput): string[] | Promise<string[]>;
}

const KEYS = {
  '!COMMAND': 'run a shell command, and show the model its output',
  '@FILE': 'attach a file; Tab completes its name',
  'Esc, Ctrl-C': 'cancel the task that is under way',
  '\\ then Enter': 'begin a new line',
  'Up, Down': 'recall earlier messages',
};

export const CHAT_COMMANDS: ChatCommand[] = [
  { name: 'help', description: 'list the commands and keys', run: listCommandsAndKeys },
  { name: 'status', description: 'show the session, its model and its cost', run: describeSession },
  { name: 'checkpoint', argumentHint: 'NAME', description: 'save the files and the conversation', run: saveCheckpoint },
  { name: 'clear', description: 'begin an empty conversation; the files stay as they are', run: clearConversation },
];

export const EXIT = { name: 'exit', description: 'leave; so does Ctrl-D' };

function listCommandsAndKeys(): string[] {
  const commands: Omit<ChatCommand, 'run'>[] = [...CHAT_COMMANDS, EXIT];
  const rows = commands.map(({ name, argumentHint = '', description }) => [`/${name} ${argumentHint}`, description]);
  return [...rows, ...Object.entries(KEYS)].map(([typed = '', does]) => `${typed.padEnd(18)}${does}`);
}

function describeSession({ session, setup: { choice, workspace } }: CommandInput): string[] {
  return [
    `Session ${session.id}: ${choice.model} (${choice.provider}) in ${workspace.root}`,
    `So far: ${describeUsage(totalUsage(session.conversation.entries))}`,
  ];
}

async function saveCheckpoint({ argument, session, setup }: CommandInput): Promise<string[]> {
  const { number } = await new Checkpoints(session.folder, setup.workspace.root).create(
    validateCheckpointName(argument || 'chat'),
  );
  return [`Saved. To go back to it: ralph-temporal checkpoint revert ${number} --session ${session.id}`];
}

function clearConversation({ session }: CommandInput): string[] {
  session.conversation.append({ type: 'rewind', to: 0 });
  return ['The conversation is empty again.'];
}

/** The command is the user's own, so it runs as in their shell, with no guardrail. Returns a note for the model. */
export async function runUserCommand(command: string, cwd: string, cancelSignal: AbortSignal): Promise<string> {
  // The terminal sends Ctrl-C to the command too, and only the command should end.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  const shell = execa('sh', ['-c', command], {
    cwd,
    cancelSignal,
    reject: false,
    stdin: 'inherit',
    all: true,
    buffer: false,
  } as const);
  const output = new TextTail();
  shell.all.setEncoding('utf8').on('data', (text: string) => {
    write(text);
    output.add(printable(text));
  });
  const [exitCode, signal] = (await once(shell, 'exit').finally(() => process.off('SIGINT', ignore))) as unknown[];
  // Something that it started in the background may hold the output open.
  await Promise.race([shell, sleep(LAST_OUTPUT_MS)]);
  shell.all.destroy();

  const ending = signal ? `[Ended by ${String(signal)}]` : `[Exit code ${String(exitCode)}]`;
  write(exitCode === 0 ? '' : `${ending}\n`);
  return `The user ran a command:\n$ ${command}\n${cap(output.text, SHOWN_TO_MODEL)}\n${ending}`;
}
