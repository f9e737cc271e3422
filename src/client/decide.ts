// What a person decides about a run's results. Like all commands, each is an event in the run's journal.
import { UsageError } from '../lib/errors.js';
import { listSome } from '../lib/lists.js';
import { tryLock } from '../lib/lock.js';
import { oneLine } from '../lib/text.js';
import { resolveTaskKey } from '../reporting/task-names.js';
import { findMerge } from '../run/merges.js';
import { listOpenProposals, type Proposal } from '../run/proposals.js';
import type { StoredRun } from '../run/store.js';
import { Repository } from '../workspace/git/repository.js';
import { Checkout } from '../workspace/git/user-checkout.js';
import { refreshRun } from './find.js';
import { unseenWork } from './start/create-run.js';
import { findIdleTask, refuseMergedRun, requireText, sendCommand } from './steer.js';

/** Opens a task that is done. Its agent is told why, and the result lands as a new commit. */
export async function redoTask(run: StoredRun, task: string, reason: string): Promise<void> {
  requireText(reason, 'what is wrong with it');
  await refreshRun(run);
  const key = resolveTaskKey(run.journal.state, task);
  refuseMerge(run, key);
  refuseMergedRun(run);
  if (!run.journal.state.tasks.get(key)?.done)
    throw new UsageError(`${oneLine(task)} is not done yet. \`ralph-temporal steer\` tells its agent what you want.`);
  await sendCommand(run, { type: 'redo-requested', task: key, reason });
}

/** A person did the task. It is ticked once the branch passes the checks, and no agent is called. */
export async function markTaskDone(run: StoredRun, task: string, { allowDirty = false } = {}): Promise<void> {
  const key = await findIdleTask(run, task);
  refuseMerge(run, key);
  if (!allowDirty) await refuseUnseenWork(run);
  await sendCommand(run, { type: 'done-by-hand', task: key, commit: run.journal.state.tip ?? run.manifest.base });
}

async function refuseUnseenWork(run: StoredRun): Promise<void> {
  const { manifest } = run;
  const repository = await Repository.open(manifest.root);
  const state = await new Checkout(repository).state().finally(() => repository.close());
  if (state.branch !== manifest.branch)
    throw new UsageError(
      `The checks see only what is on ${manifest.branch}, and your checkout is elsewhere. Switch to it and commit the work there, or give --allow-dirty if it needs no commit.`,
    );
  const unseen = unseenWork(manifest, state);
  if (unseen.length && !run.readSettings().settings.allow_dirty)
    throw new UsageError(
      `The checks would not see these uncommitted changes: ${listSome(unseen)}. Commit them on ${manifest.branch}, or give --allow-dirty if they are no part of the task.`,
    );
}

/** Adds one proposal to the plan, or all that are open. Gives them as they stand afterwards. */
export async function acceptProposals(run: StoredRun, id?: string): Promise<Proposal[]> {
  await refreshRun(run);
  refuseMergedRun(run);
  const open = listOpenProposals(run.journal.state);
  const chosen = open.filter((proposal) => id === undefined || [id.toUpperCase(), `P${id}`].includes(proposal.id));
  if (!open.length) throw new UsageError('The run has no proposal to accept.');
  if (!chosen.length)
    throw new UsageError(
      `"${oneLine(id ?? '')}" is no open proposal. These are: ${listSome(
        open.map((each) => each.id),
        20,
      )}.`,
    );

  await sendCommand(run, ...chosen.map(({ title }) => ({ type: 'accepted' as const, title })));
  if (!run.manifest.fleet) await syncUnlessLive(run);
  return run.journal.state.proposals.filter((proposal) => chosen.some((each) => each.id === proposal.id));
}

/** Does what a worker would do next, so that the user can read the plan before the run goes on. */
async function syncUnlessLive(run: StoredRun): Promise<void> {
  const [{ openLocalServices }, { syncAfterPause }] = await Promise.all([
    import('../activities/open-services.js'),
    import('../activities/state/start.js'),
  ]);
  const unlock = tryLock(run.lockPath);
  if (!unlock) return;
  try {
    const services = await openLocalServices(run);
    await syncAfterPause(services).finally(() => services.repository.close());
  } finally {
    unlock();
  }
}

function refuseMerge(run: StoredRun, key: string): void {
  if (findMerge(run.journal.state, key))
    throw new UsageError('That is a merge, and no task of the plan. Run `ralph-temporal sync` or `merge` again.');
}
