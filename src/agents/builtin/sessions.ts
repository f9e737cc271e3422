import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';
import { homePath, prepareHome } from '../../lib/config/home.js';
import { UsageError } from '../../lib/errors.js';
import { readIfThere, writeRecord } from '../../lib/files.js';
import { parseJsonAs } from '../../lib/json-lines.js';
import { isLocked, tryLock } from '../../lib/lock.js';
import type { Usage } from '../types.js';
import { Conversation, READABLE_LOG, readEntries } from './conversation.js';
import { sessionRecordSchema } from './schemas.js';
import { replayEntries, totalUsage } from './state.js';

const DAY_MS = 86_400_000;

export type SessionRecord = z.output<typeof sessionRecordSchema>;

export interface StoredSession extends SessionRecord {
  folder: string;
  updatedAt: Date;
}

export interface SessionSummary extends Omit<StoredSession, 'baseUrl'> {
  state: string;
  task?: string;
  turns: number;
  usage: Usage;
}

/** A session that this process alone may write to. */
export interface Session {
  id: string;
  folder: string;
  conversation: Conversation;
  close(): void;
}

export const sessionFolder = (id: string): string => homePath('sessions', id);
const lockOf = (id: string): string => join(sessionFolder(id), 'lock');
const recordOf = (id: string): string => join(sessionFolder(id), 'session.json');

export const loopSessionId = (attemptId: string): string => `loop-${attemptId}`;

export const newSessionId = (): string => randomBytes(4).toString('hex');

export function readSession(id: string): StoredSession | undefined {
  const record = parseJsonAs(readIfThere(recordOf(id))?.toString() ?? '', sessionRecordSchema);
  if (!record) return undefined;
  const folder = sessionFolder(id);
  const written = statSync(join(folder, READABLE_LOG), { throwIfNoEntry: false }) ?? statSync(recordOf(id));
  return { ...record, folder, updatedAt: written.mtime };
}

const listIds = (): string[] => (existsSync(homePath('sessions')) ? readdirSync(homePath('sessions')) : []);

/** Newest first, and without those whose record is damaged. */
export const listSessions = (): StoredSession[] =>
  listIds()
    .flatMap((id) => readSession(id) ?? [])
    .sort((a, b) => +b.updatedAt - +a.updatedAt);

/** A sentence for each session whose record is damaged. */
export const describeDamagedSessions = (idStart = ''): string[] =>
  listIds()
    .filter((id) => id.startsWith(idStart) && existsSync(recordOf(id)) && !readSession(id))
    .map(
      (id) =>
        `Session ${id} cannot be opened, since ${recordOf(id)} is damaged. ${READABLE_LOG} beside it has what was said.`,
    );

export const latestSession = (workspace: string): StoredSession | undefined =>
  listSessions().find((session) => session.kind === 'user' && session.workspace === workspace);

/** By its id, or the start of it. */
export function findSession(id: string): StoredSession {
  const matches = listSessions().filter((session) => session.id.startsWith(id));
  const session = matches.length === 1 ? matches[0] : matches.find((match) => match.id === id);
  if (session) return session;
  const [damaged] = matches.length ? [] : describeDamagedSessions(id);
  if (damaged) throw new UsageError(damaged);
  const problem = matches.length ? `More than one session begins with "${id}"` : `There is no session "${id}"`;
  throw new UsageError(`${problem}. See \`ralph-temporal sessions list\`.`);
}

export const isRunning = (id: string): boolean => isLocked(lockOf(id));

export function summarizeSession({
  id,
  kind,
  workspace,
  provider,
  model,
  folder,
  updatedAt,
}: StoredSession): SessionSummary {
  const { entries } = readEntries(folder);
  const { task, ending } = replayEntries(entries);
  const state = isRunning(id) ? 'running' : (ending?.outcome ?? (task === undefined ? 'new' : 'interrupted'));
  const turns = entries.filter(({ type }) => type === 'reply').length;
  return { id, kind, workspace, provider, model, folder, updatedAt, state, task, turns, usage: totalUsage(entries) };
}

/** Creates the session if it is new. */
export function openSession({ id, kind, workspace, provider, model, baseUrl }: SessionRecord): Session {
  prepareHome();
  const close = tryLock(lockOf(id));
  if (!close) throw new UsageError(`Session ${id} is in use by another process. Leave it there first.`);
  writeRecord(recordOf(id), { id, kind, workspace, provider, model, baseUrl });
  return { id, folder: sessionFolder(id), conversation: new Conversation(sessionFolder(id)), close };
}

/** Removes sessions that are idle and older than `days`, with their checkpoints. Returns their ids. */
export function cleanSessions(days: number, sessions = listSessions()): string[] {
  const removed: string[] = [];
  for (const { id, folder, updatedAt } of sessions) {
    const unlock = +updatedAt <= Date.now() - days * DAY_MS && tryLock(lockOf(id));
    if (!unlock) continue;
    rmSync(folder, { recursive: true, force: true });
    unlock();
    removed.push(id);
  }
  return removed;
}
