// A command is an event in the run's journal, so it holds with or without a live worker.
import { UsageError } from '../lib/errors.js';
import { oneLine } from '../lib/text.js';
import { resolveTaskKey } from '../reporting/task-names.js';
import type { UserCommand } from '../run/events.js';
import { getRecord } from '../run/run-state.js';
import type { StoredRun } from '../run/store.js';
import { getRunningAgent } from '../run/task-state.js';
import { loadBackend } from './backend/load.js';
import { refreshRun } from './find.js';

export async function sendCommand(run: StoredRun, ...commands: UserCommand[]): Promise<void> {
  await (await loadBackend(run.manifest)).send(run, ...commands);
}

/** Lets running attempts finish, and starts no more. */
export async function pauseRun(run: StoredRun): Promise<void> {
  await refreshRun(run);
  if (run.journal.state.ending) throw new UsageError(`Run ${run.id} is not running.`);
  await sendCommand(run, { type: 'paused' });
}

/** Adds to the prompts of the next attempts, at one task or at all, and answers any question. */
export async function steerRun(run: StoredRun, text: string, task?: string): Promise<void> {
  if (!text.trim()) throw new UsageError('There is no text to steer with.');
  await sendCommand(run, { type: 'steered', text, task: task === undefined ? undefined : await openTask(run, task) });
}

/** Gives a task its attempts anew, starting from its files. */
export async function retryTask(run: StoredRun, task: string): Promise<void> {
  await sendCommand(run, { type: 'retried', task: await idleTask(run, task) });
}

/** The task is never ticked, so the run ends with work remaining. */
export async function skipTask(run: StoredRun, task: string): Promise<void> {
  await sendCommand(run, { type: 'skipped', task: await openTask(run, task) });
}

/** Accepts a task's work or approach over any second opinion. The checks still run. */
export async function approveTask(run: StoredRun, task: string): Promise<void> {
  const key = await idleTask(run, task);
  const { work, approach } = getRecord(run.journal.state, key);
  if (!work && !approach) throw new UsageError(`${oneLine(task)} has no work to approve yet.`);
  if (work?.conflicts.length)
    throw new UsageError(`${oneLine(task)} still has conflict markers in ${work.conflicts.join(', ')}. Use \`retry\`.`);
  await sendCommand(run, { type: 'approved', task: key });
}

async function idleTask(run: StoredRun, name: string): Promise<string> {
  const key = await openTask(run, name);
  if (getRunningAgent(getRecord(run.journal.state, key)))
    throw new UsageError(`An agent is at work on ${oneLine(name)}. Wait for it, or stop the run first.`);
  return key;
}

async function openTask(run: StoredRun, name: string): Promise<string> {
  await refreshRun(run);
  const key = resolveTaskKey(run.journal.state, name);
  if (!run.journal.state.tasks.get(key)?.done) return key;
  throw new UsageError(`${oneLine(name)} is done. To have it done again, untick it in the plan.`);
}
