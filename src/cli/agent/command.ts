import { text as readAll } from 'node:stream/consumers';
import { INVOCATION_VARIABLE } from '../../agents/adapters/builtin.js';
import { Checkpoints, validateCheckpointName } from '../../agents/builtin/checkpoints.js';
import { readEntries } from '../../agents/builtin/conversation.js';
import {
  findSession,
  isRunning,
  latestSession,
  summarizeSession,
  type StoredSession,
} from '../../agents/builtin/sessions.js';
import { hasOpenTask, replayEntries } from '../../agents/builtin/state.js';
import { readWorkspaceText } from '../../agents/builtin/tools/text-file.js';
import { loadSettingsAt } from '../../lib/config/settings.js';
import { messageOf, UsageError } from '../../lib/errors.js';
import { oneLine, plural } from '../../lib/text.js';
import { confirm } from '../prompts/confirm.js';
import { canAsk } from '../prompts/questions.js';
import { isTerminal } from '../render/output.js';
import { chat } from './chat.js';
import { expireSessions } from './expire-sessions.js';
import { KeyWatcher } from './keys.js';
import { runAttempt } from './loop-mode.js';
import { quoteFile } from './mentions.js';
import { createPrompter } from './prompter.js';
import { jsonView, terminalView } from './render.js';
import { toExitCode, withSession } from './session-runner.js';
import { resolveWorkspace, setUpSession, type SessionFlags } from './setup.js';

export interface AgentFlags extends SessionFlags {
  workspace?: string;
  resume?: string | true;
  newSession?: boolean;
  checkpoint?: string;
  context?: string[];
  json?: boolean;
}

/** `ralph-temporal agent`. Returns the exit code. */
export async function runAgentCommand(given: string | undefined, flags: AgentFlags): Promise<number> {
  const invocation = process.env[INVOCATION_VARIABLE];
  if (invocation) return runAttempt(invocation);
  // In `--resume "and now the tests"`, the words are the prompt.
  if (given === undefined && typeof flags.resume === 'string' && /\s/.test(flags.resume))
    return runAgentCommand(flags.resume, { ...flags, resume: true });

  const isChat = given === undefined && canAsk() && isTerminal && !flags.json;
  const context = (flags.context ?? []).map(readContextFile);
  if (flags.checkpoint !== undefined) validateCheckpointName(flags.checkpoint);
  const resumed = flags.resume ? sessionToResume(flags.resume, flags) : isChat ? await offerLatest(flags) : undefined;
  const workspace = resolveWorkspace(flags.workspace ?? resumed?.workspace);
  const view = flags.json ? jsonView() : terminalView();
  const keys = new KeyWatcher();
  const frontEnd = {
    acceptsAnswer: isChat,
    prompter: canAsk() ? createPrompter(view, keys) : undefined,
    emit: view.show,
  };
  const { record, setup } = await setUpSession(workspace, flags, resumed, frontEnd);

  const state = replayEntries(resumed ? readEntries(resumed.folder).entries : []);
  const prompt = given ?? (process.stdin.isTTY || hasOpenTask(state) ? undefined : await readAll(process.stdin));
  if (!isChat && state.task === undefined && !prompt?.trim())
    throw new UsageError('There is no task. Give one as an argument or on stdin, or run this in a terminal to chat.');
  if (!isChat && context.length && !hasOpenTask(state) && !prompt?.trim())
    throw new UsageError('The task of this session has ended. Give a prompt to go with --context.');

  return withSession(record, setup, async (handle) => {
    view.pause();
    const notify = (text: string): void => {
      view.show({ type: 'notice', text });
      view.pause();
    };
    const removed = flags.dryRun ? [] : expireSessions(workspace, setup.settings);
    if (removed.length)
      notify(`Removed ${plural(removed.length, 'old session')} (clean_after_days): ${removed.join(', ')}.`);
    if (flags.checkpoint !== undefined) {
      const { number } = await new Checkpoints(handle.session.folder, workspace).create(flags.checkpoint);
      notify(`Saved checkpoint ${number}.`);
    }
    const openTask = (...texts: string[]): Promise<void> =>
      handle.hosted.prompt([...context.splice(0), ...texts].join('\n\n'));
    if (prompt?.trim()) await openTask(prompt);
    else if (context.length && hasOpenTask(state)) await openTask();
    if (isChat) return chat({ handle, setup, keys, openTask });
    return toExitCode(await handle.work());
  });
}

function readContextFile(path: string): string {
  try {
    return quoteFile(path, readWorkspaceText(path, path).text);
  } catch (error) {
    throw new UsageError(`--context: ${messageOf(error)}`);
  }
}

function sessionToResume(id: string | true, flags: AgentFlags): StoredSession {
  const session = id === true ? latestSession(resolveWorkspace(flags.workspace)) : findSession(id);
  if (!session) throw new UsageError('This workspace has no session to resume. Leave out --resume to start one.');
  if (session.kind !== 'user')
    throw new UsageError(
      `Session ${session.id} belongs to a ${session.kind === 'loop' ? 'run' : 'dry run'}, and cannot be resumed here.`,
    );
  // Its checkpoints would put one folder's files in place of the other's.
  if (flags.workspace !== undefined && resolveWorkspace(flags.workspace) !== session.workspace)
    throw new UsageError(
      `Session ${session.id} works in ${session.workspace}. Leave out --workspace, or --resume to start a new session.`,
    );
  return session;
}

async function offerLatest(flags: AgentFlags): Promise<StoredSession | undefined> {
  const workspace = resolveWorkspace(flags.workspace);
  const latest = flags.newSession || flags.dryRun ? undefined : latestSession(workspace);
  if (!latest || isRunning(latest.id)) return undefined;
  const { task, state } = summarizeSession(latest);
  if (task === undefined) return latest;
  const { auto_resume: isAutomatic } = loadSettingsAt(workspace).session;
  const question = `Resume session ${latest.id} (${state}: ${oneLine(task, 60)})?`;
  return isAutomatic || (await confirm(question)) ? latest : undefined;
}
