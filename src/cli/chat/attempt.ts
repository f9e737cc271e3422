import { text as readAll } from 'node:stream/consumers';
import { newsIn, setUpAttempt, writeStatement } from '../../builtin/attempt.js';
import { pauseFor } from '../../builtin/limits.js';
import { isOpen } from '../../builtin/state.js';
import { UsageError } from '../../support/errors.js';
import { exitCodeOf, withSeat } from './seat.js';
import { jsonView } from './view.js';

/** `agent`, as the loop runs it. A later process of the same attempt carries on, or repeats how it ended. */
export async function runAttempt(invocation: string): Promise<number> {
  const { show } = jsonView();
  try {
    const prompt = await readAll(process.stdin);
    const { record, setup } = await setUpAttempt(invocation, show);
    return await withSeat(record, setup, async ({ session, hosted, work }) => {
      const { state, entries } = session.conversation;
      const news = isOpen(state) && newsIn(prompt, entries);
      if (state.task === undefined) await hosted.prompt(prompt);
      else if (news) hosted.note(news);
      const end = await work();
      if (process.env.RALPH_RESULT) writeStatement(process.env.RALPH_RESULT, end);
      return exitCodeOf(end);
    });
  } catch (error) {
    if (error instanceof UsageError)
      show({ type: 'end', ...pauseFor({ kind: 'fatal', message: error.message }), usage: {} });
    throw error;
  }
}
