import * as z from 'zod';
import type { SessionSetup } from '../../agents/builtin/setup.js';
import { hasOpenTask } from '../../agents/builtin/state.js';
import { cap } from '../../agents/builtin/truncate.js';
import { homePath } from '../../lib/config/home.js';
import { messageOf } from '../../lib/errors.js';
import { readIfThere, writeRecord } from '../../lib/files.js';
import { parseJsonAs } from '../../lib/json-lines.js';
import { redact } from '../../lib/secrets/redact.js';
import { colors, print, safe } from '../render/output.js';
import { CHAT_COMMANDS, EXIT, runUserCommand } from './chat-commands.js';
import { readMessage } from './editor.js';
import type { KeyWatcher } from './keys.js';
import { createCompletions, quoteFile, readMentionedFiles } from './mentions.js';
import type { SessionHandle } from './session-runner.js';

const REMEMBERED_MESSAGES = 500;
const LONGEST_ATTACHMENT = { lines: 2000, bytes: 50_000 };
/** A message that begins with a path, such as /etc/hosts, is no command. */
const SLASH_COMMAND = /^\/([a-z]+)(?: +(.*))?$/;

export interface ChatParts {
  handle: SessionHandle;
  setup: SessionSetup;
  keys: KeyWatcher;
  /** Opens a task with these paragraphs as its prompt. */
  openTask(...texts: string[]): Promise<void>;
}

/** One task after another, in one conversation. Returns the exit code. */
export async function chat(parts: ChatParts): Promise<number> {
  const { handle, setup, keys } = parts;
  const workOnTask = (): Promise<string> => keys.during(() => handle.work('cancel'));
  print([colors.dim('Esc cancels a task, /help lists the commands, and Ctrl-D leaves.')]);
  let draft = hasOpenTask(handle.session.conversation.state) ? await workOnTask() : '';

  while (!handle.leaving.aborted) {
    print(['']);
    const completions = createCompletions([...CHAT_COMMANDS, EXIT], setup.workspace.cwd);
    const message = await readMessage({ draft, history: readHistory(), completions, signal: handle.leaving });
    if (message === undefined || /^\/?(exit|quit)$/i.test(message)) break;
    remember(message);
    draft = '';
    if (message.startsWith('!'))
      handle.hosted.note(await runUserCommand(message.slice(1), setup.workspace.cwd, handle.leaving));
    else if (SLASH_COMMAND.test(message)) print((await runSlashCommand(message, parts).catch(toLines)).map(safe));
    else {
      await parts.openTask(...attachMentionedFiles(message, setup), message);
      draft = await workOnTask();
    }
  }
  return handle.leaving.aborted ? 130 : 0;
}

const toLines = (error: unknown): string[] => [messageOf(error)];

async function runSlashCommand(message: string, { handle, setup }: ChatParts): Promise<string[]> {
  const [, name, argument = ''] = SLASH_COMMAND.exec(message) ?? [];
  const command = CHAT_COMMANDS.find((known) => known.name === name);
  return command
    ? command.run({ argument, session: handle.session, setup })
    : [`There is no command /${name}. /help lists them.`];
}

function attachMentionedFiles(message: string, { workspace }: SessionSetup): string[] {
  const files = [...readMentionedFiles(message, workspace)];
  print(files.map(([path]) => colors.dim(`Attached ${safe(path)}`)));
  return files.map(([path, text]) => quoteFile(path, cap(text, LONGEST_ATTACHMENT)));
}

const historyFile = (): string => homePath('chat-history.json');

/** Newest first. */
const readHistory = (): string[] =>
  parseJsonAs(readIfThere(historyFile())?.toString() ?? '', z.array(z.string())) ?? [];

function remember(message: string): void {
  writeRecord(historyFile(), [...new Set([redact(message, []), ...readHistory()])].slice(0, REMEMBERED_MESSAGES));
}
