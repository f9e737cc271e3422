import { text as readAll } from 'node:stream/consumers';
import { toPause } from '../../agents/builtin/limits.js';
import { findNewPromptText, setUpAttempt, writeSelfReport } from '../../agents/builtin/loop-mode.js';
import { hasOpenTask } from '../../agents/builtin/state.js';
import { UsageError } from '../../lib/errors.js';
import { jsonView } from './render.js';
import { toExitCode, withSession } from './session-runner.js';

/** `agent`, as the loop runs it. A later process of the same attempt carries on, or repeats how it ended. */
export async function runAttempt(invocation: string): Promise<number> {
  const { show } = jsonView();
  try {
    const prompt = await readAll(process.stdin);
    const { record, setup } = setUpAttempt(invocation, show);
    return await withSession(record, setup, async ({ session, hosted, work }) => {
      const { state, entries } = session.conversation;
      const newText = hasOpenTask(state) && findNewPromptText(prompt, entries);
      if (state.task === undefined) await hosted.prompt(prompt);
      else if (newText) hosted.note(newText);
      const end = await work();
      if (process.env.RALPH_RESULT) writeSelfReport(process.env.RALPH_RESULT, end);
      return toExitCode(end);
    });
  } catch (error) {
    if (error instanceof UsageError)
      show({ type: 'end', ...toPause({ kind: 'fatal', message: error.message }), usage: {} });
    throw error;
  }
}
