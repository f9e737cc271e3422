import { isOpen } from '../../agents/builtin/state.js';
import { homePath } from '../../lib/config/home.js';
import { redact } from '../../lib/secrets/discover.js';
import { readRecord, writeRecord } from '../../lib/files.js';
import { colors, print } from '../render/output.js';
import type { SessionHandle } from './session-runner.js';
import { readLine } from './terminal.js';

const REMEMBERED_LINES = 500;

/** One task after another, in one conversation. Returns the exit code. */
export async function chat(
  { session, leaving, work }: SessionHandle,
  give: (prompt: string) => Promise<void>,
): Promise<number> {
  print([colors.dim('Ctrl-C cancels a task. Leave with exit or Ctrl-D.')]);
  if (isOpen(session.conversation.state)) await work('cancel');

  const historyFile = homePath('chat-history.json');
  while (!leaving.aborted) {
    const history = readRecord<string[]>(historyFile) ?? [];
    const line = (
      await readLine(`\n${colors.bold('>')} `, { history, signal: leaving, clearsOnInterrupt: true })
    )?.trim();
    if (line === undefined || /^(exit|quit)$/i.test(line)) break;
    if (!line) continue;
    const remembered = redact(line, []).replaceAll('\n', ' ');
    writeRecord(historyFile, [...new Set([remembered, ...history])].slice(0, REMEMBERED_LINES));
    await give(line);
    await work('cancel');
  }
  return leaving.aborted ? 130 : 0;
}
