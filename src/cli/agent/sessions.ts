import { join } from 'node:path';
import { READABLE_LOG, readEntries } from '../../agents/builtin/conversation.js';
import {
  cleanSessions,
  describeDamagedSessions,
  findSession,
  listSessions,
  summarizeSession,
  type SessionSummary,
} from '../../agents/builtin/sessions.js';
import { describeUsage } from '../../agents/builtin/transcript.js';
import { loadSettings } from '../../lib/config/settings.js';
import { UsageError } from '../../lib/errors.js';
import { readIfThere } from '../../lib/files.js';
import { oneLine, plural } from '../../lib/text.js';
import { colors, print, safe, safeJson } from '../render/output.js';

function describe({ id, state, task = '', updatedAt, workspace, model, turns, usage }: SessionSummary): string[] {
  const facts = [updatedAt.toLocaleString(), workspace, model, plural(turns, 'turn'), describeUsage(usage)];
  return [
    `${colors.bold(id)}  ${state}  ${safe(oneLine(task, 70))}`,
    colors.dim(`  ${oneLine(facts.filter(Boolean).join(', '))}`),
  ];
}

const warn = (warnings: string[]): void => warnings.forEach((warning) => console.error(safe(warning)));

export function printSessions({ all, json }: { all?: boolean; json?: boolean }): void {
  const sessions = listSessions()
    .filter(({ kind }) => all || kind === 'user')
    .map(summarizeSession);
  warn(describeDamagedSessions());
  if (json) print([safeJson(sessions, 2)]);
  else print(sessions.length ? sessions.flatMap(describe) : ['There are no sessions.']);
}

export function printSession(id: string, { json }: { json?: boolean }): void {
  const session = summarizeSession(findSession(id));
  const { entries, warnings } = readEntries(session.folder);
  warn(warnings);
  if (json) print([safeJson({ ...session, entries }, 2)]);
  else
    print([
      ...describe(session),
      '',
      safe(readIfThere(join(session.folder, READABLE_LOG))?.toString().trimEnd() ?? ''),
    ]);
}

export function removeOldSessions({
  olderThan = loadSettings().session.clean_after_days,
}: {
  olderThan?: number;
}): void {
  if (olderThan === undefined) throw new UsageError('Say which sessions to remove, as in --older-than 30.');
  print([`Removed ${plural(cleanSessions(olderThan).length, 'session')}.`]);
}
