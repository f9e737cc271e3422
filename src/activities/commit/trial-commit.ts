import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { readIfThere } from '../../lib/files.js';
import type { Plan } from '../../plan/types.js';
import { SigningError } from '../../workspace/git/errors.js';
import { hasCommitHooks } from '../../workspace/lanes/setup/hooks.js';
import { openLane } from '../../workspace/lanes/prepare.js';
import { prepareLane } from '../lane-commands.js';
import type { Needs } from '../services.js';
import { commitWithHooks, MessageRefused, type HookNeeds } from './hooks.js';
import { listCommitMessages, type NamedTask } from './message.js';
import { progressToCommit } from './progress-file.js';
import { commitWithoutSamples } from './sample-files.js';

export type TrialNeeds = HookNeeds & Needs<'lanes'>;

export interface TrialFailure {
  /** No agent can mend a `message` or `signing`. `hook`: the set-up or the pre-commit hook fails on the base. */
  cause: 'message' | 'signing' | 'hook';
  /** For `message` and `signing`, it says how to mend it. */
  message: string;
  log?: string;
}

const EXAMPLE_TASK: NamedTask = { key: 'US-001', id: 'US-001', title: 'Add a feature' };

/** Logs are only appended to, and what another command printed must not be taken for the hook's words. */
const nameLog = (what: string): string => join('logs', 'rehearsal', `${what}-${randomUUID().slice(0, 6)}.log`);

/** As shells, lint-staged and pre-commit say it. */
const PROGRAM_IS_MISSING = /: (command )?not found$|spawn \S+ ENOENT|[([]ENOENT[)\]]|Executable \S+ not found/m;

/** Commits the files of `base` as a task would, and lands nothing. Gives what stood in its way. */
export async function tryCommit(run: TrialNeeds, base: string, signal: AbortSignal): Promise<TrialFailure | undefined> {
  try {
    await run.repository.commitTree(`${base}^{tree}`, base, 'chore: try the signing key', 'public');
    return await tryHooks(run, base, signal);
  } catch (error) {
    if (error instanceof SigningError) return { cause: 'signing', message: error.message };
    if (error instanceof MessageRefused) return { cause: 'message', message: error.message, log: error.log };
    throw error;
  }
}

async function tryHooks(run: TrialNeeds, base: string, signal: AbortSignal): Promise<TrialFailure | undefined> {
  // A hook may ask for a ticket's number, which only a real task has.
  const plan = await run.plans.readAt(base).catch(() => undefined);
  const task = (plan?.tasks ?? [...run.recorder.state.tasks.values()]).find(({ done }) => !done) ?? EXAMPLE_TASK;
  const messages = listCommitMessages({
    task: { ...task, title: run.redactor.redactCertain(task.title) },
    summaries: [],
    run: run.stored.id,
    template: run.readSettings().commit_message,
  });
  const commitOn = (head: string): Promise<TrialFailure | undefined> =>
    run.lanes.borrow(base, async (lane) => {
      await openLane(run.lanes, lane, { files: base, head });
      const files = await lane.writeTreeWith(await listLoopFiles(run, plan, base));
      const input = { files, head, log: nameLog('trial-commit'), messages };
      const setupFailure = await prepareLane(run, lane, { ...input, log: nameLog('setup') }, signal);
      const made =
        setupFailure ?? ((await hasCommitHooks(lane.root)) ? await commitWithHooks(run, lane, input, signal) : base);
      return typeof made === 'string' ? undefined : { cause: 'hook', message: made.message, log: made.log };
    });

  const failure = await commitOn(await commitWithoutSamples(run.repository, base));
  if (!failure?.log || PROGRAM_IS_MISSING.test(String(readIfThere(run.stored.path(failure.log))))) return failure;
  // A hook may have refused an old fault in one of the samples, which would stop no task that leaves that file alone.
  return commitOn(base);
}

/** The tick and the progress entry. Many hooks look only at staged files, and no agent can mend these. */
async function listLoopFiles(run: TrialNeeds, plan: Plan | undefined, base: string): Promise<Map<string, Buffer>> {
  const task = plan?.tasks.find(({ done }) => !done);
  if (!plan || !task) return new Map();
  const entry = { task, description: { summaries: [], learnings: [], patterns: [] }, files: [] };
  const progress = await progressToCommit(run.stored.manifest.planPaths.progress, run.repository.files(base), entry);
  return new Map([...run.plans.tickInCommit(plan, task.key).files, ...progress]);
}
