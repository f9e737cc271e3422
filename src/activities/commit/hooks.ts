// Runs the repository's commit hooks in a lane. The commit made there is unsigned, so a lane needs no key.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { JobResult } from '../../lib/process/types.js';
import { oneLine } from '../../lib/text.js';
import type { AttemptFailure } from '../../run/event-parts.js';
import { fetchFromLane } from '../../workspace/lanes/agent-git.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import {
  describeFailure,
  hasPassed,
  runInLane,
  type LaneCommand,
  type LaneCommandNeeds,
  type Preparation,
} from '../lane-commands.js';
import type { Needs } from '../services.js';
import type { CommitMessages } from './message.js';

/** One formatter's repair may call for another's. */
const MOST_REPAIRS = 3;

/** Git writes this file once the pre-commit hook has passed. Some hooks read it whatever path they are given. */
const MESSAGE_FILE = '.git/COMMIT_EDITMSG';
const JUDGE_MESSAGE = `cat >${MESSAGE_FILE} &&
  git hook run --ignore-missing prepare-commit-msg -- ${MESSAGE_FILE} message &&
  git hook run --ignore-missing commit-msg -- ${MESSAGE_FILE} &&
  rm ${MESSAGE_FILE}`;
const COMMIT = ['commit', '--quiet', '--allow-empty', '--no-gpg-sign', '--cleanup=whitespace', '--file=-'];

export type HookNeeds = LaneCommandNeeds & Needs<'repository' | 'plans'>;

export interface HookInput extends Preparation {
  messages: CommitMessages;
}

/** The loop writes the message, so no agent can mend this. */
export class MessageRefused extends Error {
  constructor(
    message: string,
    readonly log: string,
  ) {
    super(message);
  }
}

/** Commits in a prepared lane as a person would, and gives the commit as the hooks left it. May throw `MessageRefused`. */
export async function commitWithHooks(
  run: HookNeeds,
  lane: Lane,
  { head, log, messages }: HookInput,
  signal: AbortSignal,
): Promise<string | AttemptFailure> {
  const timeoutMs = run.readSettings().check_timeout;
  const execute = (argv: LaneCommand['argv'], input: string, into = log): Promise<JobResult> =>
    runInLane(run, lane, { argv, cwd: lane.root, input: `${input}\n`, log: into, timeoutMs }, signal);

  const messageLog = log.replace(/\.log$/, '-message.log');
  const judged = await chooseMessage(messages, (each) => execute(['sh', '-c', JUDGE_MESSAGE], each, messageLog));
  const { message } = judged;
  if (!hasPassed(judged.result)) throw describeRefusal(run, message, judged.result, messageLog);

  let result = await execute(['git', ...COMMIT], message);
  for (let repairs = 0; !hasPassed(result); repairs++) {
    if (existsSync(join(lane.root, MESSAGE_FILE))) throw describeRefusal(run, message, result, log);
    if (result.end !== 'exited' || repairs === MOST_REPAIRS || !(await takeRepairs(lane)))
      return describeFailure('hook', "The repository's commit hook", log, result);
    result = await execute(['git', ...COMMIT, '--all'], message);
  }

  const made = await run.repository.git.with({}, lane.root).run(['rev-parse', 'HEAD', 'HEAD^@']);
  const [commit = '', ...parents] = made.split('\n');
  if (String(parents) !== head) return { cause: 'hook', log, message: 'A commit hook changed the history.' };
  await fetchFromLane(run.repository, lane, [commit]);
  return commit;
}

/** Gives the first message that passes, or else the last that was tried. The pre-commit hook, often slow, does not run. */
async function chooseMessage(
  { choices: [first, ...others] }: CommitMessages,
  judge: (message: string) => Promise<JobResult>,
): Promise<{ message: string; result: JobResult }> {
  let judged = { message: first, result: await judge(first) };
  for (const message of others) {
    if (hasPassed(judged.result) || judged.result.end !== 'exited') break;
    judged = { message, result: await judge(message) };
  }
  return judged;
}

/** Whether a hook has changed tracked files since this was last asked. */
async function takeRepairs(lane: Lane): Promise<boolean> {
  const repaired = (await lane.differences()).filter(({ state }) => state !== 'new').map(({ path }) => path);
  await lane.index.stage(repaired);
  return repaired.length > 0;
}

function describeRefusal(
  { stored }: HookNeeds,
  message: string,
  { end, tail }: JobResult,
  log: string,
): MessageRefused {
  const said = end === 'exited' ? `It says: ${oneLine(tail.slice(-400)) || 'nothing'}` : 'It did not finish';
  return new MessageRefused(
    `The repository's commit-msg hook accepts none of the loop's messages, such as "${message.split('\n')[0]}". ` +
      `${said} (${stored.path(log)}). Mend the hook, or give a subject that it accepts in .ralph.toml, as in ` +
      '`commit_message = "{type}({id}): {title}"`.',
    log,
  );
}
