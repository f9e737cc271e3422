import {
  Checkpoints,
  validateCheckpointName,
  type Checkpoint,
  type CheckpointChange,
} from '../../agents/builtin/checkpoints.js';
import {
  findSession,
  latestSession,
  newSessionId,
  openSession,
  type StoredSession,
} from '../../agents/builtin/sessions.js';
import { UsageError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { confirm } from '../prompts/confirm.js';
import { canAsk } from '../prompts/questions.js';
import { print, safeJson } from '../render/output.js';
import { resolveWorkspace } from './setup.js';

export interface CheckpointFlags {
  session?: string;
  workspace?: string;
  json?: boolean;
  filesOnly?: boolean;
}

const sessionFor = (flags: CheckpointFlags): StoredSession | undefined =>
  flags.session === undefined ? latestSession(resolveWorkspace(flags.workspace)) : findSession(flags.session);

function checkpointsOf({ id, kind, folder, workspace }: StoredSession): Checkpoints {
  if (kind === 'loop') throw new UsageError(`Session ${id} belongs to a run, whose work is kept in git.`);
  return new Checkpoints(folder, resolveWorkspace(workspace));
}

function find(name: string, flags: CheckpointFlags): [StoredSession, Checkpoints, Checkpoint] {
  const session = sessionFor(flags);
  if (!session) throw new UsageError('This workspace has no session, and so no checkpoints. Name one with --session.');
  const checkpoints = checkpointsOf(session);
  return [session, checkpoints, checkpoints.find(name)];
}

const describe = ({ number, name, createdAt }: Checkpoint): string =>
  `${number}  ${name}  (${new Date(createdAt).toLocaleString()})`;

const describeAll = (differences: CheckpointChange[]): string[] =>
  differences.length
    ? ['Since then:', ...differences.map(({ change, path }) => `  ${change.padEnd(8)}${oneLine(path)}`)]
    : ['No file has changed since.'];

export async function createCheckpoint(name: string, flags: CheckpointFlags): Promise<void> {
  validateCheckpointName(name);
  const session = sessionFor(flags) ?? startSession(resolveWorkspace(flags.workspace));
  const { number } = await checkpointsOf(session).create(name);
  print([`Saved checkpoint ${number} in session ${session.id}.`]);
}

function startSession(workspace: string): StoredSession {
  const session = openSession({ id: newSessionId(), kind: 'user', workspace });
  session.close();
  return findSession(session.id);
}

export function printCheckpoints(flags: CheckpointFlags): void {
  const session = sessionFor(flags);
  const checkpoints = session ? checkpointsOf(session).list() : [];
  if (flags.json) print([safeJson(checkpoints, 2)]);
  else print(checkpoints.length ? checkpoints.map(describe) : ['There are no checkpoints.']);
}

export async function printCheckpoint(name: string, flags: CheckpointFlags): Promise<void> {
  const [, checkpoints, checkpoint] = find(name, flags);
  const differences = await checkpoints.differences(checkpoint);
  print(
    flags.json ? [safeJson({ ...checkpoint, differences }, 2)] : [describe(checkpoint), ...describeAll(differences)],
  );
}

/** Returns the exit code. */
export async function revertToCheckpoint(name: string, flags: CheckpointFlags): Promise<number> {
  const [stored, checkpoints, checkpoint] = find(name, flags);
  const session = openSession(stored);
  try {
    print([describe(checkpoint), ...describeAll(await checkpoints.differences(checkpoint))]);
    if (!canAsk()) throw new UsageError('A revert always asks first. Run it in a terminal.');
    if (!(await confirm(`Revert the files${flags.filesOnly ? '' : ' and the conversation'} to this checkpoint?`))) {
      print(['Nothing was changed.']);
      return 1;
    }
    const undo = await checkpoints.restoreFiles(checkpoint);
    if (!flags.filesOnly) session.conversation.append({ type: 'rewind', to: checkpoint.entries });
    print([`Reverted. To undo that: ralph-temporal checkpoint revert ${undo.number} --session ${session.id}`]);
    return 0;
  } finally {
    session.close();
  }
}
