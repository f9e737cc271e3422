// Guidance is a record in the run's journal, so it holds with or without a live worker.
import type { Guidance } from '../run/events.js';
import type { StoredRun } from '../run/store.js';
import { UsageError } from '../support/errors.js';
import { oneLine } from '../support/text.js';
import { keyOf } from '../views/names.js';
import { refreshRun } from './find.js';

export async function guide(run: StoredRun, ...guidance: Guidance[]): Promise<void> {
  if (run.manifest.fleet) await (await import('./fleet.js')).tellFleet(run, ...guidance);
  else run.journal.append(...guidance);
}

/** Lets running attempts finish, and starts no more. */
export async function pauseRun(run: StoredRun): Promise<void> {
  await refreshRun(run);
  if (run.journal.ledger.ending) throw new UsageError(`Run ${run.id} is not running.`);
  await guide(run, { type: 'paused' });
}

/** Adds to the prompts of the next attempts, at one task or at all, and answers any question. */
export async function steerRun(run: StoredRun, text: string, task?: string): Promise<void> {
  if (!text.trim()) throw new UsageError('There is no text to steer with.');
  await guide(run, { type: 'steered', text, task: task === undefined ? undefined : await openTask(run, task) });
}

/** Gives a task its attempts anew, starting from its files. */
export async function retryTask(run: StoredRun, task: string): Promise<void> {
  await guide(run, { type: 'retried', task: await idleTask(run, task) });
}

/** The task is never ticked, so the run ends with work remaining. */
export async function skipTask(run: StoredRun, task: string): Promise<void> {
  await guide(run, { type: 'skipped', task: await openTask(run, task) });
}

/** Accepts a task's work or approach over any second opinion. The checks still run. */
export async function approveTask(run: StoredRun, task: string): Promise<void> {
  const key = await idleTask(run, task);
  const { work, approach } = run.journal.ledger.record(key);
  if (!work && !approach) throw new UsageError(`${oneLine(task)} has no work to approve yet.`);
  if (work?.conflicts.length)
    throw new UsageError(`${oneLine(task)} still has conflict markers in ${work.conflicts.join(', ')}. Use \`retry\`.`);
  await guide(run, { type: 'approved', task: key });
}

async function idleTask(run: StoredRun, name: string): Promise<string> {
  const key = await openTask(run, name);
  if (run.journal.ledger.record(key).running)
    throw new UsageError(`An agent is at work on ${oneLine(name)}. Wait for it, or stop the run first.`);
  return key;
}

async function openTask(run: StoredRun, name: string): Promise<string> {
  await refreshRun(run);
  const key = keyOf(run.journal.ledger, name);
  if (!run.journal.ledger.tasks.get(key)?.done) return key;
  throw new UsageError(`${oneLine(name)} is done. To have it done again, untick it in the plan.`);
}
