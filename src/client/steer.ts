// A command is an event in the run's journal, so it holds with or without a live worker.
import { UsageError } from '../lib/errors.js';
import { oneLine } from '../lib/text.js';
import { displayId, resolveTaskKey } from '../reporting/task-names.js';
import type { UserCommand } from '../run/events.js';
import { findMerge, isFinishedByMerge } from '../run/merges.js';
import { getRecord, listRunningAgents } from '../run/run-state.js';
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

/**
 * Adds to the prompts of the next attempts, at one task or at all, and answers any question. A failed task that is named
 * gets its attempts anew. Gives the ids of the tasks whose agents are at work. They see the text only with `restart`,
 * which begins them again from their files.
 */
export async function steerRun(
  run: StoredRun,
  text: string,
  task?: string,
  { restart = false } = {},
): Promise<string[]> {
  requireText(text, 'what the agent should know');
  await refreshRun(run);
  const key = task === undefined ? undefined : await findOpenTask(run, task);
  const { state } = run.journal;
  // A further merge of the base branch may still need an agent.
  if (!state.mergeRequest) refuseMergedRun(run);
  const hasFailed = key !== undefined && getRecord(state, key).state.kind === 'failed';
  const retry: UserCommand[] = hasFailed ? [{ type: 'retried', task: key }] : [];
  const running = listRunningAgents(state).filter((agent) => (key ?? agent.task) === agent.task);
  await sendCommand(run, { type: 'steered', text, task: key, ...(restart && { restart }) }, ...retry);
  return running.map((agent) => displayId(state, agent.task));
}

/** Suggested commands show "..." where the user's words go, and it is easy to paste one as it is. */
export function requireText(text: string, wanted: string): void {
  if (/^["'\s.…]*$/.test(text)) throw new UsageError(`There is no text. In place of "...", write ${wanted}.`);
}

export function refuseMergedRun(run: StoredRun): void {
  if (isFinishedByMerge(run.journal.state))
    throw new UsageError(`Run ${run.id} is finished by \`merge\`. Put further work into a new plan.`);
}

/** Gives a task its attempts anew, starting from its files. */
export async function retryTask(run: StoredRun, task: string): Promise<void> {
  await sendCommand(run, { type: 'retried', task: await findIdleTask(run, task) });
}

/** The task is never ticked, so the run ends with work remaining. */
export async function skipTask(run: StoredRun, task: string): Promise<void> {
  await sendCommand(run, { type: 'skipped', task: await findOpenTask(run, task) });
}

/** Accepts a task's work or approach over any second opinion. The checks still run. */
export async function approveTask(run: StoredRun, task: string): Promise<void> {
  const key = await findIdleTask(run, task);
  const { work, approach } = getRecord(run.journal.state, key);
  if (!work?.ref && !approach) throw new UsageError(`${oneLine(task)} has no work to approve yet.`);
  if (work?.conflicts.length)
    throw new UsageError(`${oneLine(task)} still has conflict markers in ${work.conflicts.join(', ')}. Use \`retry\`.`);
  await sendCommand(run, { type: 'approved', task: key });
}

export async function findIdleTask(run: StoredRun, name: string): Promise<string> {
  const key = await findOpenTask(run, name);
  if (getRunningAgent(getRecord(run.journal.state, key)))
    throw new UsageError(`An agent is at work on ${oneLine(name)}. Wait for it, or stop the run first.`);
  return key;
}

async function findOpenTask(run: StoredRun, name: string): Promise<string> {
  await refreshRun(run);
  const key = resolveTaskKey(run.journal.state, name);
  if (!run.journal.state.tasks.get(key)?.done) return key;
  if (findMerge(run.journal.state, key)) throw new UsageError(`${oneLine(name)} has landed already.`);
  refuseMergedRun(run);
  throw new UsageError(`${oneLine(name)} is done. \`ralph-temporal redo ${oneLine(name)} "WHY"\` opens it again.`);
}
