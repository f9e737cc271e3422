import { openSession, type Session, type SessionRecord } from '../../agents/builtin/sessions.js';
import type { SessionSetup } from '../../agents/builtin/setup.js';
import { totalUsage } from '../../agents/builtin/state.js';
import type { SessionEnding, Pause } from '../../agents/builtin/types.js';
import type { HostedSession } from '../../worker/session-worker.js';

const STOP_MS = 2000;

/** A hosted session, as a command holds it. */
export interface SessionHandle {
  session: Session;
  hosted: HostedSession;
  /** Aborts when the process is told to end, or its terminal goes. */
  leaving: AbortSignal;
  /** Works on the open task, and reports how that ended. Ctrl-C leaves the task open, or with `cancel` ends it. */
  work(onInterrupt?: 'cancel'): Promise<SessionEnding | Pause>;
}

export const toExitCode = ({ outcome }: SessionEnding | Pause): number =>
  outcome === 'done' ? 0 : outcome === 'interrupted' ? 130 : 1;

export async function withSession(
  record: SessionRecord,
  setup: SessionSetup,
  use: (handle: SessionHandle) => Promise<number>,
): Promise<number> {
  const { hostSession } = await import('../../worker/session-worker.js');
  const session = openSession(record);
  const { conversation } = session;
  const hosted = await hostSession(session, setup);
  const { provider, model } = setup.choice;
  const resumed = conversation.entries.length > 0;
  setup.emit({ type: 'session', id: record.id, provider, model, workspace: record.workspace, resumed });
  for (const text of conversation.warnings) setup.emit({ type: 'notice', text });

  const ending = new AbortController();
  for (const name of ['SIGTERM', 'SIGHUP']) process.on(name, () => ending.abort());
  const leaving = ending.signal;

  async function work(onInterrupt?: 'cancel'): Promise<SessionEnding | Pause> {
    const interrupt = new AbortController();
    const abort = (): void => interrupt.abort();
    process.on('SIGINT', abort);
    let end = await hosted
      .work(AbortSignal.any([interrupt.signal, leaving]))
      .finally(() => process.off('SIGINT', abort));
    if (end.outcome === 'interrupted' && onInterrupt && !leaving.aborted) {
      end = { outcome: 'cancelled', summary: 'The user cancelled the task.' };
      conversation.append({ type: 'end', ending: end });
      hosted.note('The user cancelled that task. Do not go on with it unless asked.');
    }
    setup.emit({ type: 'end', ...end, usage: totalUsage(conversation.entries) });
    return end;
  }

  try {
    process.exitCode = await use({ session, hosted, leaving, work });
    return process.exitCode;
  } finally {
    // All is saved, so a server that does not answer need not hold up the exit.
    setTimeout(() => process.exit(process.exitCode ?? 1), STOP_MS).unref();
    await hosted.stop();
    session.close();
  }
}
